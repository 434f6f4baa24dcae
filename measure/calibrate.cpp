#include "measure/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "compiler/ir/rule.hpp"
#include "device/host/host_machine.hpp"
#include "measure/probes.hpp"
#include "measure/trial_runs.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/fit.hpp"
#include "model/presets.hpp"
#include "rules/catalogue.hpp"

namespace halocell::measure {
namespace {

/// Griffeath's cyclic automaton, which keeps all its states in use and is too large for a circuit.
RulePointer cyclic_rule() {
  constexpr int kStates = 10;
  std::string table = fmt::format(
      "@RULE cyclic\n@TABLE\nn_states:{}\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
      "var a={{0,1,2,3,4,5,6,7,8,9}}\nvar b=a\nvar c=a\n",
      kStates);
  for (int state = 0; state < kStates; ++state)
    table += fmt::format("{0},{1},a,b,c,{1}\n", state, (state + 1) % kStates);
  return rules::restore_rule("cyclic", table, {});
}

/// Life-like rules from 4 gates to 10: the logic rate is the slope between them.
std::vector<RulePointer> counting_rules() {
  return {rules::parse_rule("B12/S34V"), rules::parse_rule("B25/S1467"), rules::parse_rule("B36/S23"),
          rules::parse_rule("B35678/S4678")};
}

/// Rules that between them use each template and routine, the most telling first.
std::vector<RulePointer> varied_rules() {
  return {rules::parse_rule("R3,C0,M0,S12..23,B13..18,NM"),
          cyclic_rule(),
          rules::restore_rule("domany-kinzel", "", {{"p1", 0.8}, {"p2", 0.6}}),
          rules::parse_rule("3D5..8/6,7"),
          rules::parse_rule("23/37/6"),
          rules::parse_rule("R11,C0,M1,S150..260,B140..190,NM"),
          rules::restore_rule("ising", "", {{"temperature", 3}}),
          rules::parse_rule("W110"),
          rules::parse_rule("R4,C3,M0,S9..20,B10..14,NN"),
          rules::parse_rule("B2ak3cejr4-in/S1e2-k3aqy4wz6c"),
          rules::parse_rule("3D1..3/2F"),
          rules::restore_rule("forest-fire", "", {{"growth", 0.03}})};
}

using model::Allocation;
using model::Locality;
using model::Machine;

/// Long enough that a run's first and last round hardly matter.
constexpr double kRunSeconds = 0.05;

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
    if (ranks_.ranks_per_node() > 1) measure_links({.ranks_per_node = 2}, Locality::kNode);
    if (ranks_.nodes() > 1) measure_links({.nodes = 2, .ranks_per_node = 1}, Locality::kNetwork);
    world_.on_members(world_.is_root(), [&](const comm::World& /*alone*/) { measure_alone(); });
    measure_ranks();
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
      machine_.has_nccl = world_.all(!comm::why_no_nccl());
    } else {
      const auto wider = all_cpus();
      machine_.device.processors = world_.broadcast_value(static_cast<int>(allowed_cpus().size()));
    }
    machine_.measured_devices = 1;
    model::add_estimated_links(machine_);
  }

  void add_link(const model::Route& route, const Devices& devices, const comm::World& pair) {
    machine_.links[route] = measure_link(devices, pair, {route.transport});
    machine_.measured_devices = std::max<Index>(machine_.measured_devices, 2);
  }

  void measure_links(const Allocation& pair, Locality locality) {
    world_.on_members(ranks_.is_in(pair), [&](const comm::World& members) {
      add_link({TransportKind::kMpi, locality}, devices_, members);
      if (comm::obstacle_to(TransportKind::kNccl, devices_, members)) return;
      if (!nccl_started_) {
        const Stopwatch connecting;
        exchange_once(devices_, members, {TransportKind::kNccl});
        machine_.constants.nccl_start_seconds = connecting.seconds();
      }
      add_link({TransportKind::kNccl, locality}, devices_, members);
    });
    nccl_started_ = true;
  }

  std::vector<Allocation> measure_gpu_links() {
    const comm::World alone;
    if (world_.size() == 1 && machine_.gpus_per_node > 1) {
      add_link({TransportKind::kPeer, Locality::kNode}, open_gpus({0, 1}, {}), alone);
    }
    const Allocation whole{.ranks_per_node = 1};
    if (!can_slice_gpu()) return {whole};
    add_link({TransportKind::kPeer, Locality::kGpu}, open_gpus({0}, {.slices = 2}), alone);
    // Small slices tell a multiprocessor's limits from the whole card's.
    const int eighth = small_slice(machine_.device);
    return {whole,
            {.ranks_per_node = 1, .slices = 2},
            {.ranks_per_node = 1, .slices = 2, .slice_size = eighth},
            whole,
            {.ranks_per_node = 1, .slice_size = eighth}};
  }

  std::vector<Allocation> measure_cpu_links() {
    Reporter silent;
    const comm::World alone;
    add_link(
        {TransportKind::kPeer, Locality::kNode},
        simulation::open_devices({.backend = DeviceKind::kCpu, .threads = 1, .slicing = {.slices = 2}}, alone, silent),
        alone);
    const int cores = machine_.device.processors;
    const auto on = [](int threads, int slices) {
      return Allocation{.ranks_per_node = 1, .threads = std::max(threads, 1), .slices = slices};
    };
    return {on(1, 1), on(cores, 1),         on(1, 2), on(cores / 2, 1),
            on(1, 1), on(cores * 3 / 4, 1), on(1, 2), on(cores / 4, 1)};
  }

  void measure_alone() {
    const auto wider = all_cpus();
    const std::vector<Allocation> allocations = machine_.is_gpu() ? measure_gpu_links() : measure_cpu_links();
    measure_overheads(*devices_.front(), machine_);
    std::vector<model::SweepJob> jobs = design(allocations, request_.runs);
    add_varied_jobs(allocations.front(), jobs);
    for (const model::SweepJob& job : jobs) {
      reporter_.progress(std::ssize(records_), std::ssize(jobs) + 1);
      run_and_note(job, comm::World());
    }
  }

  /// Each new rule costs a compilation, so it has only two runs, of sizes that share a kernel.
  void add_varied_jobs(const Allocation& allocation, std::vector<model::SweepJob>& jobs) const {
    std::vector<RulePointer> rules = varied_rules();
    rules.resize(std::min(rules.size(), request_.runs / 8));
    const Index side = machine_.is_gpu() ? 16384 : 1024;
    for (const RulePointer& rule : rules) {
      for (model::SweepJob& job :
           model::design_sweep(machine_, {2, jobs.size(), {rule}, {allocation}, side, 4 * side})) {
        job.job.problem.boundaries = all_axes(Boundary::kTorus);
        jobs.push_back(job);
      }
    }
  }

  /// A GPU's ranks add nothing that its slices and links have not shown. A host's run side by side, unlike its slices.
  void measure_ranks() {
    const Index most = std::min<Index>(ranks_.ranks_per_node(), machine_.device.processors);
    if (machine_.is_gpu() || most == 1) return;
    std::vector<Allocation> allocations;
    for (const Index count : std::set<Index>{2, std::max<Index>(most / 4, 2), std::max<Index>(most / 2, 2), most}) {
      allocations.push_back({.ranks_per_node = count, .threads = 1});
    }
    // The counts take turns, so that a passing disturbance is not taken for the cost of one of them.
    for (const model::SweepJob& job : design(allocations, allocations.size() * (request_.runs / 8))) {
      world_.on_members(ranks_.is_in(job.allocation), [&](const comm::World& members) { run_and_note(job, members); });
    }
    machine_.measured_devices = most;
  }

  std::vector<model::SweepJob> design(const std::vector<Allocation>& allocations, std::size_t count) const {
    const auto seed = static_cast<std::uint64_t>(allocations.front().ranks_per_node.value_or(1));
    return model::design_sweep(machine_, {count, seed, rules_, allocations, machine_.is_gpu() ? 900 : 500,
                                          machine_.is_gpu() ? 140'000 : 30'000});
  }

  /// The nominal constants set a run's length, corrected by how far off they have been so far.
  void run_and_note(model::SweepJob job, const comm::World& members) {
    constexpr std::size_t kRepeatEvery = 10;
    const double pace = paces_.empty() ? 1 : model::quantile(paces_, 0.5);
    job.job.problem.steps = members.broadcast_value(model::steps_lasting(machine_, job.job, kRunSeconds / pace));
    const bool repeats = members.broadcast_value(records_.size() % kRepeatEvery == 0);
    const Record& record = records_.emplace_back(run_job(machine_, job, members));
    paces_.push_back(record.step_seconds / model::estimate_steps(machine_, observe(machine_, record).work).seconds());
    if (repeats)
      differences_.push_back(std::abs(std::log(run_job(machine_, job, members).step_seconds / record.step_seconds)));
  }

  void fit() {
    // Of two normal draws, the median difference is 0.954 standard deviations.
    machine_.noise = model::quantile(differences_, 0.5) / 0.954;
    std::vector<model::Observation> observations;
    observations.reserve(records_.size());
    for (const Record& record : records_) observations.push_back(observe(machine_, record));
    std::vector<double> residuals = model::fit_constants(machine_, observations);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      note_as_fitted(records_[i], residuals[i], machine_);
      residuals[i] = std::abs(residuals[i]);
      const Index block_cells = records_[i].problem.grid().cells() / records_[i].placement.devices();
      machine_.largest_measured_cells = std::max(machine_.largest_measured_cells, static_cast<double>(block_cells));
    }
    machine_.residual_p90 = model::quantile(residuals, 0.9);
  }

  const CalibrationRequest& request_;
  const comm::World& world_;
  Reporter& reporter_;
  RankMap ranks_;
  Devices devices_;
  bool shares_gpus_ = false;
  bool nccl_started_ = false;
  Machine machine_;
  std::vector<RulePointer> rules_ = counting_rules();
  std::vector<Record> records_;
  std::vector<double> paces_;
  std::vector<double> differences_;
};

}  // namespace

Calibrated calibrate(const CalibrationRequest& request, const comm::World& world, Reporter& reporter) {
  return Calibration(request, world, reporter).measure();
}

}  // namespace halocell::measure
