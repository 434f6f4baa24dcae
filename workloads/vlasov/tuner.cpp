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
      : cluster_(hardware, problem, config, cache),
        cache_(cache),
        is_gpu_(hardware.description().kind == DeviceKind::kCuda) {
    static const SteadyState steady(0.2, std::nullopt);
    const Stopwatch loading;
    // As in a run, a CPU makes them on the threads that step them.
    const int threads = is_gpu_ ? simulation::host_threads({}, hardware.world) : hardware.description().processors;
    cluster_.load(steady.particles(problem.particles, 0, threads));
    cluster_.start();
    load_seconds_ = loading.seconds();
  }

  static Problem problem_of(Index particles, Index cells, Variant variant) {
    constexpr double kRmax = 4;
    return {particles, cells, kRmax, kRmax / real(cells), 0, variant};
  }

  double load_seconds() const { return load_seconds_; }

  /// The medians of a few tries. A CPU's are less steady than a GPU's, so it has more of them, and shorter ones.
  Cycle time(const Config& config) {
    constexpr double kEnoughSeconds = 0.12;
    constexpr Index kHostSteps = 32;
    const std::size_t fewest_tries = is_gpu_ ? 1 : 5;
    const Index interval = config.steps_between_sorts(cluster_.problem());
    const Index steps = is_gpu_ ? interval : std::min(interval, kHostSteps);
    cluster_.configure(config, cache_);
    cluster_.advance(1);
    cluster_.sort();
    std::vector<double> stepping;
    std::vector<double> sorting;
    for (const Stopwatch all; all.seconds() < kEnoughSeconds || stepping.size() < fewest_tries;) {
      const Stopwatch watch;
      cluster_.advance(steps);
      stepping.push_back(watch.seconds());
      cluster_.sort();
      sorting.push_back(watch.seconds() - stepping.back());
    }
    if (cluster_.ending() != scheme::kGoesOn) throw Failure("the tuner's stable cluster has collapsed");
    return {interval, model::quantile(stepping, 0.5) / real(steps), model::quantile(sorting, 0.5)};
  }

 private:
  Cluster cluster_;
  const KernelCache& cache_;
  bool is_gpu_;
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
    if (problem_.sorts() && device_.kind == DeviceKind::kCuda) {  // A CPU's tries are too short to judge these.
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
    return std::ranges::find(trials_, config, &Trial::config);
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
  constexpr double kLongestCycleSeconds = 0.5;
  const KernelCache cache = KernelCache().remembering();
  const DeviceDescription& device = hardware.description();
  const Ladder ladder(hardware, variant, cache, reporter);
  Tuning tuning{.timings = {TimedDevice::of(device), variant, first}};
  if (seconds > 0) {
    const double trial_cycle_seconds = device.kind == DeviceKind::kCuda ? 0.04 : 0.3;  // Enough for many chunks.
    Timings rough = tuning.timings;
    tuning.particles = ladder.climb_particles(rough, 4, trial_cycle_seconds);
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
