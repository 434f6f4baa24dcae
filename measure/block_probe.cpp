#include "measure/block_probe.hpp"

#include <future>
#include <numeric>

#include "base/atomic_file.hpp"
#include "base/text.hpp"
#include "device/host/host_device.hpp"
#include "device/host/host_machine.hpp"
#include "engine/rehearsal.hpp"
#include "measure/probes.hpp"
#include "model/automaton/choice.hpp"
#include "model/automaton/work.hpp"
#include "model/forecast.hpp"
#include "model/machine_json.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/devices.hpp"
#include "simulation/forecasting.hpp"
#include "simulation/interrupts.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::measure {
namespace {

using engine::Rehearsal;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / real(std::ssize(values));
}

Devices open_sharers(const model::Machine& machine, const Placement& placement) {
  if (machine.is_gpu()) {
    const bool is_whole = placement.processors == machine.device.processors;
    return open_gpus({0}, {static_cast<int>(placement.slices), is_whole ? 0 : placement.processors});
  }
  Devices devices(placement.ranks_per_node);
  for (auto& device : devices) device = open_host_device(describe_host(DeviceKind::kCpu, placement.processors));
  return devices;
}

/// A checkpoint's cells can be loaded only by a whole run, and an unbounded pattern's box found only by one.
simulation::Setup start_for(const Problem& problem, const simulation::Setup& given) {
  const bool serves =
      given.problem.size == problem.size && !problem.plane && simulation::input_checkpoint(given) == nullptr;
  simulation::Setup start = serves ? given : simulation::with_usual_start(problem);
  if (given.problem.size == problem.size) start.layers = given.layers;
  return start;
}

/// One copy of a block.
struct Stand {
  Devices device;
  std::optional<engine::Engine> engine;
  std::optional<Rehearsal> rehearsal;

  /// Gives the time that a run too would take over this.
  double set_up(const Plan& plan, const engine::EngineOptions& options, const simulation::Setup& start,
                Index generations) {
    rehearsal.reset();
    engine.reset();
    const Stopwatch setting_up;
    std::vector<kernels::Kernels> kernels;
    kernels.push_back(kernels::load_kernels(plan, KernelCache(), *device.front()));
    engine.emplace(plan, device, std::move(kernels), comm::World(), options);
    simulation::load_start(start, *engine);
    engine->totals();
    const double seconds = setting_up.seconds();
    rehearsal.emplace(*engine, generations);
    return seconds;
  }
};

/// Small blocks differ by more than their counts show, since edges and wrapped words weigh in them.
Index slowest_block(const Plan& plan, const model::Job& job, const model::RoundWork& round,
                    const simulation::Setup& start, Stand& stand) {
  constexpr double kSmallBytes = 64e6;
  constexpr double kGlimpseSeconds = 0.02;
  constexpr double kClearlySlower = 1.03;
  if (round.block.bytes > kSmallBytes || plan.partition().blocks() == 1) return round.busiest;
  std::pair<double, Index> slowest;
  for (const Index index : model::typical_blocks(plan.partition())) {
    stand.set_up(plan, {{}, job.placement.graphs, index}, start, round.generations);
    Rehearsal& rehearsal = *stand.rehearsal;
    const double seconds = model::quantile(
        rehearsal.time(Rehearsal::kRound, rehearsal.batches_for(Rehearsal::kRound, kGlimpseSeconds)), 0.5);
    slowest = std::max(slowest, {seconds * (index == round.busiest ? kClearlySlower : 1), index});
  }
  return slowest.second;
}

/// Each copy's samples, all taken at the same time.
std::vector<std::vector<double>> time_together(std::vector<Stand>& stands, Rehearsal::Part part, double seconds) {
  const Index batches = stands.front().rehearsal->batches_for(part, seconds);
  std::vector<std::future<std::vector<double>>> running(stands.size());
  std::ranges::transform(stands, running.begin(), [&](Stand& stand) {
    return std::async(stands.size() > 1 ? std::launch::async : std::launch::deferred,
                      [&stand, part, batches] { return stand.rehearsal->time(part, batches); });
  });
  std::vector<std::vector<double>> samples(stands.size());
  std::ranges::transform(running, samples.begin(), [](auto& each) { return each.get(); });
  return samples;
}

double mean_of(const std::vector<std::vector<double>>& samples) {
  double sum = 0;
  for (const std::vector<double>& each : samples) sum += mean_of(each);
  return sum / real(std::ssize(samples));
}

void measure_missing_link(const model::RunWork& work, const comm::World& world, model::Machine& machine) {
  const std::vector<model::RoutedMessage>& messages = work.rounds.back().work.messages.front();
  const auto within =
      std::ranges::find(messages, model::Locality::kGpu, [](const auto& each) { return each.route.locality; });
  if (within == messages.end() || (within->route.transport == TransportKind::kMpi && !world.has_mpi())) return;
  model::Link& link = machine.interconnect.links.at(within->route);
  const Index senders = round_down(work.placement.slices, 2);
  if (link.largest_measured_bytes == 0) link = {};
  if (!link.rows.empty() && link.rows.front().senders <= senders && senders <= link.rows.back().senders) return;
  measure_link(open_gpus({0}, {static_cast<int>(senders)}), world, within->route, link);
}

void probe_job(const model::Job& job, const ProbeRequest& request, double opening_seconds, const comm::World& world,
               model::Machine& machine) {
  const auto work_of = [&](const model::Job& each) { return model::count_run(model::plan_for(machine, each), each); };
  const Index cores =
      std::min<Index>(job.placement.ranks_per_node * job.placement.processors, machine.device.processors);
  if (!machine.is_gpu() && cores > std::ssize(allowed_cpus()))
    throw InputError("--probe needs a node's {}, and this process may use {}", counted(cores, "core"),
                     allowed_cpus().size());
  model::Job laid_out = job;
  // A run too chooses its layout and forecasts itself before it steps.
  const Stopwatch planning;
  laid_out.layout = model::forecast(machine, job).job.layout;
  const double planning_seconds = planning.seconds();
  measure_missing_link(work_of(laid_out), world, machine);

  double compile_seconds = 0;
  for (const Layout& layout : model::shortlist_layouts(machine, job)) {
    laid_out.layout = layout;
    const model::RunWork work = work_of(laid_out);
    if (!model::fits(machine, job.placement, static_cast<Index>(work.rounds.back().work.block.bytes))) continue;
    model::Probe probe = time_block(machine, laid_out, request.start);
    // Layouts mostly share their kernels, which only the first had to compile.
    probe.compile_seconds = compile_seconds = std::max(compile_seconds, probe.compile_seconds);
    probe.planning_seconds = request.lowering_seconds + planning_seconds;
    if (machine.is_gpu())
      probe.start_seconds = opening_seconds + (starts_mpi_alone(job.placement) ? request.mpi_seconds : 0);
    machine.probes[work.probe_key] = probe;
  }
}

}  // namespace

std::optional<std::string> obstacle_to_probing(const model::Machine& machine) {
  try {
    Reporter silent;
    const Devices devices = simulation::open_devices({.backend = machine.device.kind}, comm::World(), silent);
    return model::probe_mismatch(machine, devices.front()->description(), real(devices.front()->free_bytes()));
  } catch (const InputError& error) {
    return error.what();
  }
}

model::Spread spread_of(const std::vector<std::vector<double>>& samples) {
  constexpr std::size_t kKept = 16;
  constexpr double kNegligible = 0.004;
  const double mean = mean_of(samples);
  model::Spread spread;
  std::vector<double> relative;
  for (const std::vector<double>& own : samples) {
    const double own_mean = mean_of(own);
    spread.lasting = std::hypot(spread.lasting, own_mean / mean - 1);
    for (const double sample : own) relative.push_back(sample / own_mean);
  }
  spread.lasting /= std::sqrt(std::max(real(std::ssize(samples)) - 1, 1.0));
  // Each that is kept is the mean of an equal share, so that a rare long stall keeps its weight.
  std::ranges::sort(relative);
  for (std::size_t i = 0, count = std::min(kKept, relative.size()); i < count; ++i) {
    const std::size_t first = i * relative.size() / count;
    spread.jitter.push_back(mean_of(std::span(relative).subspan(first, (i + 1) * relative.size() / count - first)));
  }
  if (spread.jitter.back() - spread.jitter.front() < kNegligible) spread.jitter.clear();
  return spread;
}

model::Probe time_block(const model::Machine& machine, const model::Job& job, const simulation::Setup& start,
                        double seconds) {
  model::Job bounded = job;
  bounded.problem.plane.reset();
  const Plan plan = model::plan_for(machine, bounded);
  const model::RoundWork round = model::count_run(plan, job).rounds.back().work;
  Devices devices = open_sharers(machine, job.placement);
  if (const double needed = round.block.bytes * real(std::ssize(devices));
      needed > real(devices.front()->free_bytes())) {
    throw InputError("the probe needs {} of memory, and {} is free here", format_bytes(needed),
                     format_bytes(real(devices.front()->free_bytes())));
  }
  model::Probe probe;
  const KernelCache cache;
  const Stopwatch compiling;
  kernels::warm_cache(plan, cache);
  if (cache.misses() > 0) probe.compile_seconds = compiling.seconds();

  std::vector<Stand> stands(devices.size());
  for (std::size_t i = 0; i < stands.size(); ++i) stands[i].device.push_back(std::move(devices[i]));
  const simulation::Setup cells = start_for(job.problem, start);
  const engine::EngineOptions options{{}, job.placement.graphs, slowest_block(plan, job, round, cells, stands.front())};
  for (Stand& stand : stands)
    probe.setup_seconds += stand.set_up(plan, options, cells, round.generations) / real(std::ssize(stands));
  time_together(stands, Rehearsal::kRound, seconds / 3);
  const std::vector<std::vector<double>> rounds = time_together(stands, Rehearsal::kRound, seconds);
  const double whole = mean_of(rounds);
  auto& [before, during, after] = probe.stage_seconds;
  if (round.block.after.launches() > 0)
    after = std::min(mean_of(time_together(stands, Rehearsal::kAfter, seconds / 30)), whole / 2);
  if (round.block.during.launches() > 0)
    during = std::min(mean_of(time_together(stands, Rehearsal::kDuring, seconds / 6)), whole - after);
  before = std::max(whole - during - after, 0.0);
  probe.spread = spread_of(rounds);
  probe.host_seconds = stands.front().rehearsal->host_seconds();
  return probe;
}

double seconds_to_lower(const Rule& rule) {
  const Stopwatch lowering;
  rule.lowering();
  return lowering.seconds();
}

void probe_jobs(const ProbeRequest& request, const comm::World& world, model::Machine& machine) {
  const Stopwatch opening;
  const GpuSurvey survey = machine.is_gpu() ? survey_gpus() : GpuSurvey{};
  // It stays open throughout, or each block would pay to start the GPU again.
  const Devices gpu = !survey.uuids.empty() ? open_gpus({0}, {}) : Devices{};
  const double opening_seconds = opening.seconds();
  if (const auto obstacle = obstacle_to_probing(machine))
    throw InputError("--probe needs a device of the profile's: {}", *obstacle);
  const auto is_of_device = [](const std::string& name) {
    return name.find('.') == std::string::npos && name.find("checkpoint") == std::string::npos &&
           name != "ports_per_node" && name != "memory_bytes" && name != "storage_bytes_per_second";
  };
  if (const auto name = std::ranges::find_if(machine.overridden, is_of_device); name != machine.overridden.end())
    throw InputError("--probe times the device as it is, and does not go with --set {}", *name);
  if (std::exchange(machine.driver_version, survey.driver_version) != survey.driver_version) machine.probes.clear();
  for (const model::Job& job : request.jobs) {
    if (request.reporter != nullptr) simulation::check_interrupt(*request.reporter, world);
    if (job.problem.steps > 0) probe_job(job, request, opening_seconds, world, machine);
  }
  if (request.storage && machine.overridden.empty()) measure_storage(*request.storage, comm::World(), machine);
}

void keep_probes(const model::Machine& machine, const std::filesystem::path& profile, bool with_storage,
                 Reporter& reporter) {
  try {
    std::error_code ignored;
    if (machine.estimate || !std::filesystem::is_regular_file(profile, ignored))
      throw InputError("{} is no file of 'halocell calibrate'", profile.string());
    model::Machine kept = model::read_machine(profile);
    if (std::exchange(kept.driver_version, machine.driver_version) != machine.driver_version) kept.probes.clear();
    for (const auto& [key, probe] : machine.probes) kept.probes[key] = probe;
    for (const auto& [route, link] : machine.interconnect.links) {
      if (route.locality == model::Locality::kGpu && link.largest_measured_bytes > 0)
        kept.interconnect.links[route] = link;
    }
    using model::Constants;
    for (const auto member : {&Constants::checkpoint_seconds, &Constants::checkpoint_bytes_per_second,
                              &Constants::storage_bytes_per_second}) {
      if (with_storage && machine.overridden.empty()) kept.constants.*member = machine.constants.*member;
    }
    simulation::add_remembered_misses(kept);
    write_file(profile, model::to_json(kept));
  } catch (const InputError& error) {
    reporter.note(fmt::format("the probes are not kept, since {}", error.what()));
  }
}

}  // namespace halocell::measure
