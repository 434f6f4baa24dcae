#include "model/forecast.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/automaton/choice.hpp"
#include "model/automaton/step_estimate.hpp"
#include "model/overheads.hpp"
#include "model/ranges.hpp"
#include "plan/memory.hpp"
#include "plan/plane.hpp"

namespace halocell::model {

const std::array<TimeParts::Name, 9> TimeParts::kNames{{
    {"compute_seconds", "compute", &TimeParts::compute_seconds},
    {"redundant_seconds", "redundant halo work", &TimeParts::redundant_seconds},
    {"packing_seconds", "packing", &TimeParts::packing_seconds},
    {"exposed_seconds", "exposed communication", &TimeParts::exposed_seconds},
    {"launch_seconds", "launches", &TimeParts::launch_seconds},
    {"waiting_seconds", "waiting for the slowest", &TimeParts::waiting_seconds},
    {"startup_seconds", "start-up", &TimeParts::startup_seconds},
    {"compile_seconds", "compiling", &TimeParts::compile_seconds},
    {"output_seconds", "output", &TimeParts::output_seconds},
}};

namespace {

std::string bottleneck_of(const StepEstimate& steps, const Forecast& forecast) {
  const double useful = steps.passes.seconds() > 0 ? 1 - steps.redundant_seconds / steps.passes.seconds() : 0;
  const TimeParts& parts = forecast.parts;
  const SlowestExchange& exchange = steps.exchange;
  const std::vector<std::pair<double, std::string>> causes{
      {useful * steps.passes.logic_seconds, "the logic rate"},
      {useful * steps.passes.memory_seconds, "memory bandwidth"},
      {useful * steps.passes.latency_seconds, "latency: blocks are too small to fill a device"},
      {parts.redundant_seconds, "redundant work in the halos"},
      {parts.packing_seconds, "packing halos"},
      {parts.exposed_seconds,
       fmt::format("the {} of link {}", exchange.is_bound_by_latency ? "latency" : "bandwidth", exchange.route.name())},
      {parts.launch_seconds, "launching work from the host"},
      {parts.waiting_seconds, "waiting for the slowest device"}};
  std::string stepping = std::ranges::max(causes).second;
  const double before = parts.startup_seconds + parts.compile_seconds;
  if (forecast.step_seconds >= std::max(before, parts.output_seconds)) return stepping;
  const std::string overhead = before > parts.output_seconds ? "start-up" : "output";
  return forecast.step_seconds > 0 ? fmt::format("{}, then {}", overhead, stepping) : overhead;
}

std::map<Route, double> largest_messages(const RunWork& work) {
  std::map<Route, double> largest;
  for (const RepeatedRound& repeated : work.rounds) {
    for (const std::vector<RoutedMessage>& messages : repeated.work.messages) {
      for (const RoutedMessage& message : messages)
        largest[message.route] = std::max(largest[message.route], message.bytes);
    }
  }
  return largest;
}

std::vector<std::string> unmeasured_in(const Machine& machine, const Plan& plan, const RunWork& work) {
  std::vector<std::string> list = machine.overridden;
  const bool is_probed = probe_of(machine, work) != nullptr;
  if (machine.estimate) list = {is_probed ? "all but the block that was probed" : "the whole machine"};
  if (rule_guess(machine, plan, work) != RuleGuess::kNone)
    list.emplace_back("the rule's code, which 'predict --probe' times");
  if (machine.estimate) return list;
  for (const auto& [route, bytes] : largest_messages(work)) {
    const double measured = machine.interconnect.links.at(route).largest_measured_bytes;
    if (measured == 0) list.push_back("link " + route.name());
    if (measured > 0 && bytes > measured)
      list.push_back(fmt::format("{} messages over {}", route.name(), format_bytes(measured)));
  }
  const Placement& placement = work.placement;
  if (!is_probed && real(plan.partition().box(0).cells()) > machine.largest_measured_cells) {
    list.push_back(fmt::format("blocks over {:.2g} cells", machine.largest_measured_cells));
  }
  if (placement.devices() > machine.measured_devices)
    list.push_back("over " + counted(machine.measured_devices, "device"));
  if (machine.is_gpu() && placement.mpi_device_buffers && placement.between_ranks == TransportKind::kMpi) {
    list.emplace_back("MPI between device buffers");
  }
  if (!machine.is_gpu() && placement.ranks_per_node * placement.processors > machine.device.processors) {
    list.emplace_back("threads that share cores");
  }
  return list;
}

/// The machine with the links that nobody measured made quicker or slower.
Machine with_estimates_scaled(Machine machine, double bandwidth, double latency, bool network_only) {
  for (auto& [route, link] : machine.interconnect.links) {
    if (link.largest_measured_bytes > 0 || (network_only && route.locality != Locality::kNetwork)) continue;
    link = link.scaled(bandwidth, latency);
  }
  return machine;
}

/// Without a probe, each rule is off in a way of its own.
std::string peers_of(const Forecast& forecast) {
  const Placement& placement = forecast.job.placement;
  const char* extent = placement.nodes() > 1 ? "several nodes" : placement.devices() > 1 ? "one node" : "one device";
  return fmt::format("{}, {}{}", forecast.kind, extent,
                     forecast.grade == Grade::kProbed ? "" : ", " + forecast.job.problem.rule->name());
}

void add_range(const Machine& machine, const Plan& plan, const RunWork& work, Forecast& forecast) {
  const auto seconds_with = [&](double bandwidth, double latency, bool network_only) {
    return estimate_steps(with_estimates_scaled(machine, bandwidth, latency, network_only), work).seconds();
  };
  bool has_estimated_link = false;
  for (const auto& [route, bytes] : largest_messages(work)) {
    if (machine.interconnect.links.at(route).largest_measured_bytes > 0) continue;
    has_estimated_link = true;
    if (route.locality != Locality::kNetwork) continue;
    forecast.half_bandwidth_seconds = seconds_with(0.5, 1, true);
    forecast.double_bandwidth_seconds = seconds_with(2, 1, true);
  }
  const double seconds = forecast.step_seconds;
  forecast.best_link_seconds = has_estimated_link ? std::min(seconds_with(2, 0.5, false), seconds) : seconds;
  forecast.worst_link_seconds = has_estimated_link ? std::max(seconds_with(0.5, 2, false), seconds) : seconds;

  const ForecastKind kind{forecast.grade,
                          machine.is_gpu(),
                          machine.is_gpu() && work.placement.slices > 1,
                          forecast.round_seconds < kLongRoundSeconds,
                          rule_guess(machine, plan, work),
                          has_estimated_link};
  forecast.kind = kind.name();
  forecast.peers = peers_of(forecast);
  const auto misses = machine.misses.find(forecast.peers);
  // Misses of the machine as it is say nothing of one that has been changed.
  const std::optional<MissRange> own =
      misses != machine.misses.end() && machine.overridden.empty() ? range_of(misses->second) : std::nullopt;
  forecast.own_misses = own ? misses->second.size() : 0;
  const MissRange range = own.value_or(shipped_range(kind));
  forecast.low_seconds = (own ? seconds : forecast.best_link_seconds) * std::exp(std::min(range.low.stepping, 0.0));
  forecast.high_seconds = (own ? seconds : forecast.worst_link_seconds) * std::exp(std::max(range.high.stepping, 0.0));
  const double overheads = forecast.total_seconds - seconds;
  forecast.low_total_seconds = forecast.low_seconds + overheads * std::exp(std::min(range.low.overheads, 0.0));
  forecast.high_total_seconds = forecast.high_seconds + overheads * std::exp(std::max(range.high.overheads, 0.0));
}

double seconds_on_one_device(const Machine& machine, Job job) {
  job.placement = {.processors = job.placement.processors, .graphs = job.placement.graphs};
  job.layout = {};
  Machine roomy = machine;
  roomy.memory_bytes = std::numeric_limits<double>::infinity();
  roomy.probes.clear();
  job.layout = choose_layout(roomy, job);
  return estimate_steps(roomy, count_run(plan_for(machine, job), job)).seconds();
}

/// One device's passes are taken to be as far from their equations as the probed block's.
double probed_over_estimated(const Machine& machine, RunWork work, const StepEstimate& steps) {
  if (probe_of(machine, work) == nullptr) return 1;
  work.probe_key.clear();
  return steps.passes.seconds() / estimate_steps(machine, work).passes.seconds();
}

/// An unbounded pattern stops where the memory ends, so no grid of its run is larger than this job's.
Job within_memory(const Machine& machine, Job job) {
  constexpr double kForOtherLayouts = 1.02;
  const Problem fastest = job.problem;
  const Problem start = at_start(fastest);
  const auto fits_after = [&](Index generations) {
    job.problem =
        on_plane(start, box_on_plane(start).grown(start.reach(generations)).intersection(box_on_plane(fastest)));
    const double bytes = kForOtherLayouts * real(bytes_per_device(plan_for(machine, job)));
    return fits(machine, job.placement, static_cast<Index>(bytes));
  };
  Index fitting = 1;
  Index too_many = std::min(fastest.steps + 1, kLongestSide);
  if (fits_after(too_many)) return job;
  while (too_many - fitting > 1) {
    const Index middle = std::midpoint(fitting, too_many);
    (fits_after(middle) ? fitting : too_many) = middle;
  }
  fits_after(fitting);
  const double share = real(job.problem.grid().cells()) / real(fastest.grid().cells());
  for (Index* amount : {&job.overheads.snapshot_bytes, &job.overheads.array_cells, &job.overheads.pattern_output_cells})
    *amount = static_cast<Index>(std::ceil(real(*amount) * share));
  return job;
}

}  // namespace

void Cost::add(const Forecast& forecast, double slack_seconds) {
  const double each_second =
      (forecast.gpu_hours > 0 ? forecast.gpu_hours : forecast.node_hours) / forecast.total_seconds;
  gpu_hours += forecast.gpu_hours;
  node_hours += forecast.node_hours;
  low_hours += each_second * forecast.low_total_seconds;
  high_hours += each_second * (forecast.high_total_seconds + slack_seconds);
}

Miss miss_of(const Forecast& forecast, double step_seconds, double total_seconds) {
  const auto logarithm = [](double measured, double expected) {
    constexpr double kShortest = 1e-6;
    return std::log(std::max(measured, kShortest) / std::max(expected, kShortest));
  };
  return {logarithm(step_seconds, forecast.step_seconds),
          logarithm(total_seconds - step_seconds, forecast.total_seconds - forecast.step_seconds)};
}

Forecast forecast(const Machine& machine, Job job) {
  if (job.problem.plane) job = within_memory(machine, job);
  job.layout = choose_layout(machine, job);
  const Plan plan = plan_for(machine, job);
  const RunWork work = count_run(plan, job);
  const StepEstimate steps = estimate_steps(machine, work);
  const Placement& placement = job.placement;

  const Probe* probe = probe_of(machine, work);
  Forecast result{.job = job,
                  .grade = probe != nullptr   ? Grade::kProbed
                           : machine.estimate ? Grade::kEstimated
                                              : Grade::kCalibrated,
                  .step_seconds = steps.seconds(),
                  .round_seconds = steps.round_seconds,
                  .exchange_seconds = steps.exchange.seconds};
  result.parts = {steps.passes.seconds() - steps.redundant_seconds,
                  steps.redundant_seconds,
                  steps.packing_seconds,
                  steps.exposed_seconds,
                  steps.launch_seconds,
                  steps.waiting_seconds};
  estimate_overheads(machine, plan, probe, result);
  for (const TimeParts::Name& name : TimeParts::kNames) result.total_seconds += result.parts.*name.member;
  add_range(machine, plan, work, result);
  if (!std::isfinite(result.high_total_seconds)) {
    throw InputError("the machine's constants give this job no finite time: too many are 0, or one is absurd");
  }
  result.bottleneck = bottleneck_of(steps, result);
  result.unmeasured = unmeasured_in(machine, plan, work);

  result.bytes_per_device = bytes_per_device(plan);
  result.fits = fits(machine, placement, result.bytes_per_device);
  // Slices of a host's threads are no further devices.
  const Index devices = machine.is_gpu() ? placement.devices() : placement.ranks;
  result.ideal_seconds = placement.devices() == 1 ? result.step_seconds
                                                  : seconds_on_one_device(machine, job) *
                                                        probed_over_estimated(machine, work, steps) / real(devices);
  result.node_hours = result.total_seconds / 3600 * real(placement.nodes());
  result.gpu_hours =
      machine.is_gpu() ? result.total_seconds / 3600 * real(placement.devices()) / real(placement.slices) : 0;
  return result;
}

}  // namespace halocell::model
