#include "measure/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "compiler/ir/rule.hpp"
#include "device/host/host_machine.hpp"
#include "measure/block_probe.hpp"
#include "measure/calibration_runs.hpp"
#include "measure/probes.hpp"
#include "measure/trial_runs.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/fit.hpp"
#include "model/presets.hpp"
#include "rules/catalogue.hpp"
#include "simulation/interrupts.hpp"

namespace halocell::measure {
namespace {

using model::Allocation;
using model::Locality;
using model::Machine;

/// Long enough that a run's first and last round hardly matter.
constexpr double kRunSeconds = 0.03;

/// In multiprocessors.
constexpr int kSmallestSlice = 4;

class Calibration {
 public:
  Calibration(const CalibrationRequest& request, const comm::World& world, Reporter& reporter)
      : request_(request), world_(world), reporter_(reporter), ranks_(world) {
    const double before_devices = request.started.seconds();
    Reporter silent;
    devices_ = simulation::open_devices({.backend = request.backend, .threads = 1}, world, silent);
    machine_.device = devices_.front()->description();
    world.agree([&] {
      if (machine_.device.kind == DeviceKind::kReference)
        throw InputError("the model has no terms for the reference back end");
    });
    shares_gpus_ = simulation::ranks_share_gpus(devices_, world);
    if (shares_gpus_) reporter.warning("ranks share a GPU, and will take turns on it");
    machine_.constants = model::nominal_constants(machine_.device.kind);
    machine_.constants.start_seconds = request.started.seconds() - (world.has_mpi() ? before_devices : 0);
    if (world.has_mpi()) machine_.constants.mpi_start_seconds = before_devices;
    describe_hardware();
  }

  Calibrated measure() {
    reporter_.note(fmt::format("calibrating {} ({}, {}); this takes about a minute", machine_.device.name,
                               name_of(machine_.device.kind), machine_.device.target));
    try_nccl();
    world_.on_members(world_.is_root(), [&](const comm::World& alone) { measure_alone(alone); });
    simulation::check_interrupt(reporter_, world_);
    measure_ranks();
    measure_storage(request_.storage, world_, machine_);
    if (world_.is_root()) fit();
    reporter_.progress(1, 1);
    return {machine_, records_};
  }

 private:
  /// Only a rank has a launcher. Any other process was confined on purpose.
  std::unique_ptr<LauncherCpus> all_cpus() const {
    return world_.has_mpi() ? std::make_unique<LauncherCpus>() : nullptr;
  }

  void describe_hardware() {
    machine_.name = machine_.device.name;
    machine_.memory_bytes = world_.broadcast_value(static_cast<double>(devices_.front()->free_bytes()));
    if (machine_.is_gpu()) {
      // A scheduler may show each rank only its own GPU.
      const auto visible = std::ssize(survey_gpus().uuids);
      machine_.gpus_per_node =
          static_cast<int>(shares_gpus_ ? visible : std::max<Index>(visible, ranks_.ranks_per_node()));
    } else {
      const auto wider = all_cpus();
      machine_.device.processors = world_.broadcast_value(static_cast<int>(allowed_cpus().size()));
    }
    machine_.measured_devices = 1;
    model::assume_sums_and_spread(machine_);
  }

  void add_link(const model::Route& route, const Devices& devices, const comm::World& members) {
    measure_link(devices, members, route, machine_.interconnect.links[route]);
    machine_.measured_devices = std::max<Index>(machine_.measured_devices, members.size() * std::ssize(devices));
  }

  void measure_links(const Allocation& senders, Locality locality) {
    world_.on_members(ranks_.is_in(senders), [&](const comm::World& members) {
      add_link({TransportKind::kMpi, locality}, devices_, members);
      if (machine_.has_nccl && !comm::obstacle_to(TransportKind::kNccl, devices_, members))
        add_link({TransportKind::kNccl, locality}, devices_, members);
    });
  }

  void try_nccl() {
    const bool is_wanted = request_.transport != TransportKind::kMpi;
    machine_.has_nccl = is_wanted && machine_.is_gpu() && world_.all(!comm::why_no_nccl());
    const Stopwatch connecting;
    const comm::Connection connection =
        comm::connect({is_wanted ? request_.transport : TransportKind::kAuto, false, !is_wanted}, devices_, world_);
    if (connection.nccl) machine_.constants.nccl_start_seconds = connecting.seconds();
    if (!connection.nccl_failure) return;
    machine_.has_nccl = false;
    reporter_.warning(*connection.nccl_failure + ". The profile is of MPI alone, and 'halocell check' tells more");
  }

  /// Over 2, 4, 8 and so on, and over all.
  model::Curve measure_sums(Index most, const std::function<Allocation(Index)>& first) const {
    model::Curve sums;
    for (Index count = 2; sums.entries.empty() || sums.entries.back().x < real(most);
         count = std::min(2 * count, most)) {
      double seconds = 0;
      world_.on_members(ranks_.is_in(first(count)),
                        [&](const comm::World& members) { seconds = measure_sum(members); });
      sums.entries.push_back({real(count), seconds});
    }
    return sums;
  }

  void measure_ranks() {
    const Index on_node = ranks_.ranks_per_node();
    model::Interconnect& interconnect = machine_.interconnect;
    if (on_node > 1) {
      for (const Index count : std::set{Index{2}, round_down(on_node, 2)})
        measure_links({.ranks_per_node = count}, Locality::kNode);
      interconnect.node_sums = measure_sums(on_node, [](Index ranks) { return Allocation{.ranks_per_node = ranks}; });
    }
    if (ranks_.nodes() > 1) {
      for (const Index count : std::set{Index{1}, on_node})
        measure_links({.nodes = 2, .ranks_per_node = count}, Locality::kNetwork);
      machine_.has_measured_sums = true;
      interconnect.network_sums =
          measure_sums(ranks_.nodes(), [](Index nodes) { return Allocation{.nodes = nodes, .ranks_per_node = 1}; });
    }
    if (machine_.is_gpu() && world_.size() > 1 && !shares_gpus_) measure_gpu_spread();
    model::add_estimated_links(machine_);
    if (machine_.has_nccl && !model::prefers_nccl(machine_, ranks_.nodes() > 1)) {
      reporter_.warning(
          "NCCL is slower than MPI here, so runs with this profile take MPI. Between nodes it may lack the site's "
          "network plugin");
    }
  }

  /// Every GPU runs the same job at once.
  void measure_gpu_spread() {
    model::SweepJob job{{}, {{rules::parse_rule("Life"), {32768, 32768, 1}, all_axes(Boundary::kTorus), 1 << 14}}};
    job.job.placement.processors = machine_.device.processors;
    job.allocation.transport = {TransportKind::kMpi};
    const Record record = run_job(machine_, job, world_);
    std::vector<std::vector<double>> seconds;
    seconds.reserve(record.device_times.size());
    for (const PhaseTimes& times : record.device_times)
      seconds.push_back({times.interior_seconds + times.boundary_seconds});
    machine_.spread.lasting = spread_of(seconds).lasting;
  }

  /// Tells whether the GPU can be cut into slices.
  bool measure_gpu_links(const comm::World& alone) {
    const auto add_copies = [&](const Devices& devices, Locality locality) {
      for (const bool in_graph : {false, true})
        add_link({TransportKind::kPeer, locality, in_graph}, devices, comm::World());
    };
    const int gpus = world_.size() == 1 ? machine_.gpus_per_node / 2 * 2 : 0;
    for (const int count : gpus > 0 ? std::set{2, gpus} : std::set<int>{}) {
      std::vector<int> ordinals(count);
      std::iota(ordinals.begin(), ordinals.end(), 0);
      const Stopwatch opening;
      const Devices devices = open_gpus(ordinals, {});
      if (count == 2) machine_.constants.gpu_start_seconds = opening.seconds();
      add_copies(devices, Locality::kNode);
    }
    if (!can_slice_gpu()) return false;
    for (const int slices : {2, 4, 8}) {
      if (machine_.device.processors < 2 * slices * kSmallestSlice) continue;
      const Devices devices = open_gpus({0}, {.slices = slices});
      add_copies(devices, Locality::kGpu);
      if (alone.has_mpi()) add_link({TransportKind::kMpi, Locality::kGpu}, devices, alone);
    }
    return true;
  }

  void measure_alone(const comm::World& alone) {
    const auto wider = all_cpus();
    Allocation few{.ranks_per_node = 1, .threads = 1};
    if (!machine_.is_gpu()) {
      Reporter silent;
      add_link({TransportKind::kPeer, Locality::kNode},
               simulation::open_devices({.backend = DeviceKind::kCpu, .threads = 1, .slicing = {.slices = 2}},
                                        comm::World(), silent),
               comm::World());
    } else if (measure_gpu_links(alone)) {
      few.slice_size = small_slice(machine_.device);
    }
    measure_device(*devices_.front(), machine_);
    measure_overheads(*devices_.front(), machine_);
    const std::vector<PlannedRun> runs = calibration_runs(machine_, few, request_.runs);
    compile(runs);
    for (const auto& [job, solves] : runs) {
      reporter_.progress(std::ssize(records_), std::ssize(runs) + 1);
      // Other ranks would be asleep.
      if (world_.size() == 1) simulation::check_interrupt(reporter_, world_);
      run_and_note(job, solves);
    }
  }

  void compile(const std::vector<PlannedRun>& runs) const {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> compilers(std::max<std::size_t>(allowed_cpus().size() / 2, 1));
    for (std::future<void>& compiler : compilers) {
      compiler = std::async(std::launch::async, [&] {
        for (std::size_t i = next++; i < runs.size(); i = next++)
          kernels::warm_cache(model::plan_for(machine_, runs[i].job.job), KernelCache());
      });
    }
    for (std::future<void>& compiler : compilers) compiler.get();
  }

  /// The nominal constants set a run's length, corrected by how far off they have been so far.
  void run_and_note(model::SweepJob job, double model::Constants::*solves) {
    constexpr std::size_t kRepeatEvery = 10;
    const comm::World alone;
    const double pace = paces_.empty() ? 1 : model::quantile(paces_, 0.5);
    job.job.problem.steps = model::steps_lasting(machine_, job.job, (solves != nullptr ? 3 : 1) * kRunSeconds / pace);
    const Record& record =
        records_.emplace_back(solves != nullptr ? median_run(machine_, job, alone) : run_job(machine_, job, alone));
    observations_.push_back(observe(machine_, record));
    observations_.back().solves = solves;
    paces_.push_back(record.step_seconds / model::estimate_steps(machine_, observations_.back().work).seconds());
    if (records_.size() % kRepeatEvery == 1)
      differences_.push_back(std::abs(std::log(run_job(machine_, job, alone).step_seconds / record.step_seconds)));
  }

  void fit() {
    // Of two normal draws, the median difference is 0.954 standard deviations.
    machine_.noise = model::quantile(differences_, 0.5) / 0.954;
    std::vector<double> residuals = model::fit_constants(machine_, observations_);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      note_as_fitted(records_[i], residuals[i], machine_);
      residuals[i] = std::abs(residuals[i]);
      const Index block_cells = records_[i].problem.grid().cells() / records_[i].placement.devices();
      machine_.largest_measured_cells = std::max(machine_.largest_measured_cells, static_cast<double>(block_cells));
    }
    machine_.residual_p90 = model::quantile(residuals, 0.9);
    if (machine_.residual_p90 > 1)
      reporter_.warning(
          "the model fits this machine's runs badly, as it does where other work disturbs them. Use 'predict --probe'");
  }

  const CalibrationRequest& request_;
  const comm::World& world_;
  Reporter& reporter_;
  RankMap ranks_;
  Devices devices_;
  bool shares_gpus_ = false;
  Machine machine_;
  std::vector<model::Observation> observations_;
  std::vector<Record> records_;
  std::vector<double> paces_;
  std::vector<double> differences_;
};

}  // namespace

Calibrated calibrate(const CalibrationRequest& request, const comm::World& world, Reporter& reporter) {
  return Calibration(request, world, reporter).measure();
}

}  // namespace halocell::measure
