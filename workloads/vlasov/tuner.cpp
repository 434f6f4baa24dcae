#include "workloads/vlasov/tuner.hpp"

#include "simulation/devices.hpp"
#include "tune/search.hpp"
#include "workloads/vlasov/cluster.hpp"
#include "workloads/vlasov/steady_state.hpp"

namespace halocell::workloads::vlasov {
namespace {

/// The seconds of the parts of a cycle, which is a sort and the steps up to the next.
struct Cycle {
  Index steps = 0;
  double step_seconds = 0;
  double sort_seconds = 0;

  double seconds() const { return real(steps) * step_seconds + sort_seconds; }
};

/// A stable cluster that fills half of its grid, with a step in which light crosses a cell.
class TrialCluster {
 public:
  TrialCluster(const Hardware& hardware, const Problem& problem, const Config& config, const KernelCache& cache)
      : cluster_(hardware, problem, config, cache), cache_(cache) {
    static const SteadyState steady(0.2, std::nullopt);
    const Stopwatch loading;
    cluster_.load(steady.particles(problem.particles, 0, simulation::host_threads({}, hardware.world)));
    cluster_.start();
    load_seconds_ = loading.seconds();
  }

  static Problem problem_of(Index particles, Index cells, Variant variant) {
    constexpr double kRmax = 4;
    return {particles, cells, kRmax, kRmax / real(cells), 0, variant};
  }

  double load_seconds() const { return load_seconds_; }

  /// The least of a few tries, since what disturbs one only ever slows it.
  Cycle time(const Config& config) {
    constexpr double kEnoughSeconds = 0.12;
    cluster_.configure(config, cache_);
    cluster_.advance(1);
    cluster_.sort();
    Cycle best{config.steps_between_sorts(cluster_.problem()), INFINITY, INFINITY};
    for (const Stopwatch all; all.seconds() < kEnoughSeconds;) {
      const Stopwatch stepping;
      cluster_.advance(best.steps);
      best.step_seconds = std::min(best.step_seconds, stepping.seconds() / real(best.steps));
      const Stopwatch sorting;
      cluster_.sort();
      best.sort_seconds = std::min(best.sort_seconds, sorting.seconds());
    }
    if (cluster_.ending() != scheme::kGoesOn) throw Failure("the tuner's stable cluster has collapsed");
    return best;
  }

 private:
  Cluster cluster_;
  const KernelCache& cache_;
  double load_seconds_ = 0;
};

class ConfigSearch final : public tune::Search<Config> {
 public:
  ConfigSearch(const Hardware& hardware, const Problem& problem, const Config& first, const KernelCache& cache)
      : device_(hardware.description()), problem_(problem), cache_(cache), cluster_(hardware, problem, first, cache) {}

  const std::vector<Trial>& trials() const { return trials_; }

 private:
  std::vector<Config> untried_neighbours(const Config& config) override {
    constexpr std::array<TeamShape, 8> kShapes{
        {{256, 2}, {256, 3}, {256, 4}, {384, 2}, {512, 1}, {512, 2}, {768, 1}, {1024, 1}}};
    std::vector<Config> near{{config.teams, config.chunk_size * 2, config.sort_distance},
                             {config.teams, config.chunk_size / 2, config.sort_distance}};
    if (problem_.sorts()) {
      near.push_back({config.teams, config.chunk_size, config.sort_distance * 2});
      near.push_back({config.teams, config.chunk_size, config.sort_distance / 2});
    }
    for (const TeamShape& teams : kShapes) {
      if (device_.kind == DeviceKind::kCuda) near.push_back({teams, config.chunk_size, config.sort_distance});
    }
    std::erase_if(near, [&](const Config& each) {
      const bool is_sensible = each.chunk_size >= 1024 && each.chunk_size <= 1 << 20 && each.sort_distance >= 8 &&
                               each.sort_distance <= kTrialCells;
      return !is_sensible || trial_of(each) != trials_.end();
    });
    return near;
  }

  void compile(const Config& config) const override {
    cache_.binaries({programs_of(config, device_)[kStepProgram]}, device_);
  }

  double rate(const Config& config) override {
    const Cycle cycle = cluster_.time(config);
    if (trial_of(config) == trials_.end()) trials_.push_back({config});
    return trial_of(config)->particle_steps_per_second = real(problem_.particles * cycle.steps) / cycle.seconds();
  }

  std::vector<Trial>::iterator trial_of(const Config& config) {
    return std::ranges::find(trials_, format_config(config),
                             [](const Trial& trial) { return format_config(trial.config); });
  }

  DeviceDescription device_;
  Problem problem_;
  const KernelCache& cache_;
  TrialCluster cluster_;
  std::vector<Trial> trials_;
};

/// Times a config at doubling sizes, until a cycle takes long enough or the memory runs short.
class Ladder {
 public:
  Ladder(const Hardware& hardware, Variant variant, const KernelCache& cache, Reporter& reporter)
      : hardware_(hardware), variant_(variant), cache_(cache), reporter_(reporter) {}

  /// Gives the count that it ended at.
  Index climb_particles(Timings& timings, Index factor, double enough_seconds) const {
    constexpr Index kMostParticles = Index{1} << 26;
    for (Index particles = 1024;; particles *= factor) {
      TrialCluster cluster = trial(particles, kTrialCells, timings.config);
      const Cycle cycle = cluster.time(timings.config);
      timings.step_seconds.entries.push_back({real(particles), cycle.step_seconds});
      timings.sort_seconds.entries.push_back({real(particles), cycle.sort_seconds});
      timings.load_seconds = cluster.load_seconds() / real(particles);
      const Problem next = TrialCluster::problem_of(particles * factor, kTrialCells, variant_);
      if (cycle.seconds() > enough_seconds || next.particles > kMostParticles ||
          next.device_bytes(1) > hardware_.devices.front()->free_bytes() / 2)
        return particles;
    }
  }

  void climb_cells(Timings& timings) const {
    constexpr Index kFewParticles = 1 << 15;
    for (const Index cells : {64, 256, 512, 1024, 2048, 4096, 16384, 65536}) {
      const Cycle cycle = trial(kFewParticles, cells, timings.config).time(timings.config);
      timings.grid_seconds.entries.push_back({real(cells), cycle.step_seconds});
    }
  }

 private:
  TrialCluster trial(Index particles, Index cells, const Config& config) const {
    if (reporter_.wants_interrupt()) throw api::Interrupted("interrupted");
    return {hardware_, TrialCluster::problem_of(particles, cells, variant_), config, cache_};
  }

  const Hardware& hardware_;
  Variant variant_;
  const KernelCache& cache_;
  Reporter& reporter_;
};

}  // namespace

Tuning tune_cluster(const Hardware& hardware, Variant variant, const Config& first, double seconds,
                    Reporter& reporter) {
  constexpr double kTrialCycleSeconds = 0.04;
  constexpr double kLongestCycleSeconds = 0.5;
  const KernelCache cache = KernelCache().remembering();
  const DeviceDescription& device = hardware.description();
  const Ladder ladder(hardware, variant, cache, reporter);
  Tuning tuning{.timings = {device.kind, device.name, device.processors, variant, first}};
  if (seconds > 0) {
    Timings rough = tuning.timings;
    tuning.particles = ladder.climb_particles(rough, 4, kTrialCycleSeconds);
    ConfigSearch search(hardware, TrialCluster::problem_of(tuning.particles, kTrialCells, variant), first, cache);
    tuning.timings.config = search.climb(first, seconds, reporter);
    tuning.trials = search.trials();
  }
  reporter.note("timing " + format_config(tuning.timings.config) + " at many sizes");
  ladder.climb_particles(tuning.timings, 2, kLongestCycleSeconds);
  ladder.climb_cells(tuning.timings);
  return tuning;
}

}  // namespace halocell::workloads::vlasov
