#include "workloads/vlasov/run.hpp"

#include "base/atomic_file.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/pause_poll.hpp"
#include "simulation/checkpoint/stop_signals.hpp"
#include "workloads/vlasov/checkpoints.hpp"
#include "workloads/vlasov/doubts.hpp"
#include "workloads/vlasov/outputs.hpp"
#include "workloads/vlasov/record.hpp"

namespace halocell::workloads::vlasov {
namespace {

std::vector<api::VlasovNode> fields_of(Cluster& cluster) {
  const double spacing = cluster.problem().grid().spacing;
  std::vector<api::VlasovNode> fields;
  for (const scheme::Node& node : cluster.grid_state().nodes)
    fields.push_back({real(std::ssize(fields)) * spacing, node.mass, node.lapse});
  return fields;
}

class ClusterRun {
 public:
  ClusterRun(const Setup& setup, const comm::World& world, Reporter& reporter, const Stopwatch& started)
      : setup_(setup),
        outputs_(setup.spec.outputs),
        world_(world),
        reporter_(reporter),
        started_(started),
        hardware_(setup.spec.layout, world, reporter),
        source_(setup.particles(simulation::host_threads(api::devices_of(setup.spec.layout), world))),
        account_{.device = hardware_.description()} {}

  api::VlasovResult carry_out() {
    prepare();
    Cluster cluster(hardware_, setup_.problem, account_.forecast.config, KernelCache());
    if (!checkpoints_ || !checkpoints_->restore(cluster, setup_.steps)) {
      cluster.load(source_);
      cluster.start();
      if (!setup_.steady && setup_.steps > 0)
        doubt(
            doubts_of_input(setup_.problem, core_of(fields_of(cluster)), static_cast<Index>(cluster.totals().outside)));
    }
    doubt(doubts_of_model(setup_));
    announce(cluster);
    if (outputs_.stats) world_.on_root([&] { spare_earlier_stats(); });
    step(cluster);
    if (checkpoints_ && (account_.stop || outputs_.checkpoint.at_end)) checkpoints_->save(cluster);
    if (account_.stop) simulation::forget_stop_signal();
    if (is_interrupted_) throw api::Interrupted("interrupted");
    return finish(cluster);
  }

 private:
  void prepare() {
    const Problem& problem = setup_.problem;
    const Placement& placement = hardware_.placement;
    world_.agree([&] { problem.check_shares(placement.devices()); });
    hardware_.check_room(counted(problem.particles, "particle"), real(problem.device_bytes(placement.devices())),
                         outputs_.keeps_particles ? real(problem.particles) * sizeof(Particle) : 0);
    world_.agree([&] {
      account_.forecast =
          forecast(setup_, machine_for(setup_.spec.layout, setup_.flags, hardware_, reporter_), placement, reporter_);
      if (world_.is_root()) check_outputs(outputs_, problem, setup_.inputs());
    });
    account_.forecast.config = world_.broadcast_value(account_.forecast.config);
    if (outputs_.checkpoint) checkpoints_.emplace(outputs_.checkpoint, identity(), world_, reporter_);
  }

  std::string identity() const {
    const Problem& problem = setup_.problem;
    std::array<std::uint64_t, 1> checksum{};
    if (!setup_.steady) {
      world_.agree(
          [&] { checksum[0] = checksum_of(source_, range_of(problem.particles, world_.rank(), world_.size())); });
      world_.sum(checksum);
    }
    return fmt::format("{}, {}, {}, rmax {}, dt {}",
                       setup_.steady ? setup_.title() : fmt::format("an input of checksum {:016x}", checksum[0]),
                       counted(problem.particles, "particle"), counted(problem.cells, "cell"), problem.rmax,
                       problem.dt);
  }

  void announce(const Cluster& cluster) {
    account_.start_step = cluster.steps();
    const Index left = setup_.steps - cluster.steps();
    if (left == 0 || cluster.ending() != scheme::kGoesOn) return;
    const model::Forecast& times = account_.forecast.times;
    reporter_.note(fmt::format("forecast: {} for {} ({})", format_seconds(real(left) * times.round_seconds),
                               counted(left, "step"), model::name_of(times.grade)));
  }

  /// In stretches of a twentieth of a second or so, between which the ranks agree on whether to pause.
  void step(Cluster& cluster) {
    constexpr double kStretchSeconds = 0.05;
    constexpr double kFastestGrowth = 8;
    const double limit_seconds = simulation::seconds_allowed(outputs_.checkpoint, started_);
    Stopwatch since_checkpoint;
    double stretch_seconds = 0;
    for (double stretch = 1; cluster.steps() < setup_.steps && cluster.ending() == scheme::kGoesOn;) {
      reporter_.progress(cluster.steps(), setup_.steps);
      if (should_stop(limit_seconds - stretch_seconds)) break;
      if (checkpoints_ &&
          world_.any(since_checkpoint.seconds() >= outputs_.checkpoint.every_seconds.value_or(INFINITY))) {
        checkpoints_->save(cluster);
        since_checkpoint = {};
      }
      const Stopwatch watch;
      cluster.advance(std::min(static_cast<Index>(stretch), setup_.steps - cluster.steps()));
      stretch_seconds = world_.max(watch.seconds());
      account_.step_seconds += stretch_seconds;
      stretch = std::max(stretch * std::min(kStretchSeconds / stretch_seconds, kFastestGrowth), 1.0);
    }
    reporter_.progress(setup_.steps, setup_.steps);
  }

  /// Time is up when what is left would not cover two checkpoints.
  bool should_stop(double limit_seconds) {
    is_interrupted_ = world_.any(reporter_.wants_interrupt());
    if (is_interrupted_) account_.stop = "an interrupt";
    if (!checkpoints_) return is_interrupted_;
    const double checkpoint_seconds = checkpoints_->seconds().value_or(account_.forecast.times.checkpoint_seconds);
    if (world_.any(started_.seconds() + 2 * checkpoint_seconds >= limit_seconds)) account_.stop = "time limit";
    if (const double signal = world_.max(simulation::stop_signal()); signal > 0)
      account_.stop = simulation::signal_name(static_cast<int>(signal));
    return account_.stop.has_value();
  }

  api::VlasovResult result_of(Cluster& cluster) {
    const Problem& problem = setup_.problem;
    const scheme::Totals totals = cluster.totals();
    account_.ending = cluster.ending();
    account_.outside = static_cast<Index>(totals.outside);
    api::VlasovResult result;
    result.collapsed = cluster.ending() != scheme::kGoesOn;
    result.checksum = totals.checksum;
    if (setup_.steady) result.steady = setup_.steady->summary();
    if (account_.step_seconds > 0)
      result.particle_steps_per_second =
          real(problem.particles) * real(cluster.steps() - account_.start_step) / account_.step_seconds;
    result.history.reserve(cluster.history().size());
    for (const auto& [mass, compactness, lapse] : cluster.history())
      result.history.push_back({real(std::ssize(result.history)) * problem.dt, mass, compactness, lapse});
    result.fields = fields_of(cluster);
    return result;
  }

  api::VlasovResult finish(Cluster& cluster) {
    api::VlasovResult result = result_of(cluster);
    doubt(doubts_of_result(result, account_.outside));
    if (outputs_.keeps_particles && !account_.stop) {
      world_.on_root([&] { result.particles.reserve(setup_.problem.particles); });
      cluster.gather([&](std::span<const Particle> piece) {
        result.particles.insert(result.particles.end(), piece.begin(), piece.end());
      });
    }
    world_.without_deadline([&] {
      world_.on_root([&] {
        if (outputs_.stats) write_stats(*outputs_.stats, result.history);
        if (outputs_.plot) write_plot(*outputs_.plot, result.history, setup_.title());
        if (outputs_.fields && !account_.stop) write_fields(*outputs_.fields, result.fields);
      });
      if (outputs_.particles && !account_.stop) write_particles(*outputs_.particles, cluster, world_);
    });
    account_.total_seconds = started_.seconds();
    describe(setup_, account_, result);
    if (outputs_.record) world_.on_root([&] { write_file(*outputs_.record, result.json); });
    return result;
  }

  void doubt(const std::vector<std::string>& doubts) {
    for (const std::string& each : doubts) reporter_.warning(account_.doubts.emplace_back(each));
  }

  /// A run that was to go on, but found no checkpoint, may have been given the wrong name for one.
  void spare_earlier_stats() const {
    std::error_code error;
    if (!outputs_.checkpoint.resume || account_.start_step > 0 ||
        !std::filesystem::is_regular_file(*outputs_.stats, error))
      return;
    const std::filesystem::path kept = set_aside(*outputs_.stats);
    reporter_.warning(
        fmt::format("the run starts from step 0, so {} is kept as {}", outputs_.stats->string(), kept.string()));
  }

  const Setup& setup_;
  const api::VlasovOutputs& outputs_;
  const comm::World& world_;
  Reporter& reporter_;
  Stopwatch started_;
  Hardware hardware_;
  ParticleSource source_;
  Account account_;
  std::optional<Checkpoints> checkpoints_;
  bool is_interrupted_ = false;
};

}  // namespace

api::VlasovResult run(const Setup& setup, const comm::World& world, Reporter& reporter, const Stopwatch& started) {
  return ClusterRun(setup, world, reporter, started).carry_out();
}

}  // namespace halocell::workloads::vlasov
