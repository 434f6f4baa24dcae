#include "model/forecast.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/automaton/choice.hpp"
#include "model/automaton/field_cost.hpp"
#include "model/automaton/step_estimate.hpp"
#include "plan/memory.hpp"

namespace halocell::model {

const std::array<TimeParts::Name, 8> TimeParts::kNames{{
    {"compute_seconds", "compute", &TimeParts::compute_seconds},
    {"redundant_seconds", "redundant halo work", &TimeParts::redundant_seconds},
    {"packing_seconds", "packing", &TimeParts::packing_seconds},
    {"exposed_seconds", "exposed communication", &TimeParts::exposed_seconds},
    {"launch_seconds", "launches", &TimeParts::launch_seconds},
    {"startup_seconds", "start-up", &TimeParts::startup_seconds},
    {"compile_seconds", "compiling", &TimeParts::compile_seconds},
    {"output_seconds", "output", &TimeParts::output_seconds},
}};

namespace {

/// Ranks write side by side, up to what the file system takes.
double snapshot_seconds(const Constants& c, const Placement& placement, Index bytes) {
  const double rate = std::min(real(placement.ranks) * c.checkpoint_bytes_per_second, c.storage_bytes_per_second);
  return bytes > 0 ? c.checkpoint_seconds + real(bytes) / rate : 0;
}

void estimate_overheads(const Machine& machine, const KernelConfig& config, Forecast& forecast) {
  const Job& job = forecast.job;
  TimeParts& parts = forecast.parts;
  const Constants& c = machine.constants;
  const Placement& placement = job.placement;
  const Overheads& overheads = job.overheads;
  // A rank seeds its devices one after another. GPUs count side by side.
  const CellFormat format = job.problem.format();
  const double cell_weight = format.whole_words ? real(format.cell_bits()) : 1;
  const double cells_per_processor =
      cell_weight * real(job.problem.grid().cells()) / real(placement.devices()) / placement.processors;
  const double blocks = real(placement.devices_per_rank);
  const bool mpi = placement.ranks > 1 || placement.within_rank == TransportKind::kMpi;

  parts.startup_seconds = blocks * (c.setup_seconds + cells_per_processor / c.setup_cells_per_second) +
                          real(overheads.pattern_input_bytes) / c.pattern_bytes_per_second;
  if (overheads.starts_process) parts.startup_seconds += c.start_seconds + (mpi ? c.mpi_start_seconds : 0);
  if (placement.devices() > 1 && placement.between_ranks == TransportKind::kNccl)
    parts.startup_seconds += c.nccl_start_seconds;
  // Compiling was timed on the widest kernel, and a narrower one is less code.
  parts.compile_seconds =
      overheads.compiles ? c.compile_seconds * (machine.is_gpu() ? (1 + config.words_per_thread) / 5.0 : 1) : 0;

  const double count_seconds = blocks * c.count_seconds + reduction_seconds(machine, placement, sizeof(Totals)) * 2 +
                               (machine.is_gpu() ? 1 : blocks) * cells_per_processor / c.count_cells_per_second;
  const Index counts = overheads.stats_every > 0 ? job.problem.steps / overheads.stats_every + 1 : 0;
  parts.output_seconds = real(counts) * count_seconds + real(overheads.array_cells) / c.array_cells_per_second +
                         real(overheads.pattern_output_cells) / c.pattern_cells_per_second +
                         real(overheads.picture_pixels) / c.picture_pixels_per_second +
                         snapshot_seconds(c, placement, overheads.snapshot_bytes);
  forecast.checkpoint_seconds = snapshot_seconds(c, placement, job.problem.packed_bytes());
  if (overheads.checkpoint_every_seconds > 0) {
    parts.output_seconds +=
        std::floor(forecast.step_seconds / overheads.checkpoint_every_seconds) * forecast.checkpoint_seconds;
  }
}

std::string bottleneck_of(const StepEstimate& steps, const Forecast& forecast) {
  const double useful = steps.passes.seconds() > 0 ? 1 - steps.redundant_seconds / steps.passes.seconds() : 0;
  const TimeParts& parts = forecast.parts;
  const ExchangeEstimate& exchange = steps.exchange;
  const std::vector<std::pair<double, std::string>> causes{
      {useful * steps.passes.logic_seconds, "the logic rate"},
      {useful * steps.passes.memory_seconds, "memory bandwidth"},
      {useful * steps.passes.latency_seconds, "latency: blocks are too small to fill a device"},
      {parts.redundant_seconds, "redundant work in the halos"},
      {parts.packing_seconds, "packing halos"},
      {parts.exposed_seconds,
       fmt::format("the {} of link {}", exchange.bound_by_latency ? "latency" : "bandwidth", exchange.route.name())},
      {parts.launch_seconds, "launching work from the host"}};
  std::string stepping = std::ranges::max(causes).second;
  const double before = parts.startup_seconds + parts.compile_seconds;
  if (forecast.step_seconds >= std::max(before, parts.output_seconds)) return stepping;
  const std::string overhead = before > parts.output_seconds ? "start-up" : "output";
  return forecast.step_seconds > 0 ? fmt::format("{}, then {}", overhead, stepping) : overhead;
}

std::map<Route, double> largest_messages(const RunWork& work) {
  std::map<Route, double> largest;
  for (const RepeatedRound& repeated : work.rounds) {
    for (const std::vector<MessageWork>& messages : repeated.work.messages) {
      for (const MessageWork& message : messages)
        largest[message.route] = std::max(largest[message.route], message.bytes);
    }
  }
  return largest;
}

std::vector<std::string> unmeasured_in(const Machine& machine, const Plan& plan, const RunWork& work) {
  std::vector<std::string> list = machine.overridden;
  if (machine.estimate) return {"the whole machine"};
  if (unprobed_spread(machine, plan) > 0) list.emplace_back("the rule's code, which 'calibrate --rule' times");
  for (const auto& [route, bytes] : largest_messages(work)) {
    const double measured = machine.links.at(route).largest_measured_bytes;
    if (measured == 0) list.push_back("link " + route.name());
    if (measured > 0 && bytes > measured)
      list.push_back(fmt::format("{} messages over {}", route.name(), format_bytes(measured)));
  }
  const Placement& placement = work.placement;
  if (real(plan.partition().box(0).cells()) > machine.largest_measured_cells) {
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
  for (auto& [route, link] : machine.links) {
    if (link.largest_measured_bytes > 0 || (network_only && route.locality != Locality::kNetwork)) continue;
    for (LinkPiece& piece : link.pieces) {
      piece.bytes_per_second *= bandwidth;
      piece.latency_seconds *= latency;
    }
  }
  return machine;
}

/// Half the width of the 90% range, as a logarithm.
double spread_of(const Machine& machine, const Plan& plan, const Forecast& forecast) {
  const Placement& placement = forecast.job.placement;
  constexpr double kNormalP90 = 1.645;
  constexpr double kUnseenRuns = 1.25;  // A fit does better on its own runs than on others.
  // What a minute of calibration cannot see: clocks, and on a host the other tenants of its caches.
  const double launching = forecast.step_seconds > 0 ? forecast.parts.launch_seconds / forecast.step_seconds : 0;
  const double drift = std::lerp(0.03, 0.1, machine.is_gpu() ? launching : 1);
  const double more_devices = placement.devices() > machine.measured_devices ? drift : 0;
  const double estimate = machine.estimate ? 0.2 : 0;
  const double guessed_rule = unprobed_spread(machine, plan);
  return std::hypot(std::hypot(kUnseenRuns * machine.residual_p90, kNormalP90 * machine.noise, drift), more_devices,
                    std::hypot(estimate, guessed_rule));
}

void add_range(const Machine& machine, const Plan& plan, const RunWork& work, Forecast& forecast) {
  const auto seconds_with = [&](double bandwidth, double latency, bool network_only) {
    return estimate_steps(with_estimates_scaled(machine, bandwidth, latency, network_only), work).seconds();
  };
  const double spread = std::exp(spread_of(machine, plan, forecast));
  forecast.low_seconds = std::min(seconds_with(2, 0.5, false), forecast.step_seconds) / spread;
  forecast.high_seconds = std::max(seconds_with(0.5, 2, false), forecast.step_seconds) * spread;
  for (const auto& [route, bytes] : largest_messages(work)) {
    if (route.locality != Locality::kNetwork || machine.links.at(route).largest_measured_bytes > 0) continue;
    forecast.half_bandwidth_seconds = seconds_with(0.5, 1, true);
    forecast.double_bandwidth_seconds = seconds_with(2, 1, true);
  }
}

double seconds_on_one_device(const Machine& machine, Job job) {
  job.placement = {.processors = job.placement.processors, .graphs = job.placement.graphs};
  job.layout = {};
  Machine roomy = machine;
  roomy.memory_bytes = std::numeric_limits<double>::infinity();
  job.layout = choose_layout(roomy, job);
  return estimate_steps(machine, count_run(plan_for(machine, job), job)).seconds();
}

}  // namespace

Forecast forecast(const Machine& machine, Job job) {
  job.layout = choose_layout(machine, job);
  const Plan plan = plan_for(machine, job);
  const RunWork work = count_run(plan, job);
  const StepEstimate steps = estimate_steps(machine, work);
  const Placement& placement = job.placement;

  Forecast result{.job = job, .step_seconds = steps.seconds(), .exchange_seconds = steps.exchange.seconds};
  result.parts = {steps.passes.seconds() - steps.redundant_seconds, steps.redundant_seconds, steps.packing_seconds,
                  steps.exposed_seconds, steps.launch_seconds};
  estimate_overheads(machine, plan.config(), result);
  for (const TimeParts::Name& name : TimeParts::kNames) result.total_seconds += result.parts.*name.member;
  add_range(machine, plan, work, result);
  if (!std::isfinite(result.high_total_seconds())) {
    throw InputError("the machine's constants give this job no finite time: too many are 0, or one is absurd");
  }
  result.bottleneck = bottleneck_of(steps, result);
  result.unmeasured = unmeasured_in(machine, plan, work);

  result.bytes_per_device = bytes_per_device(plan);
  result.fits = fits(machine, placement, result.bytes_per_device);
  // Slices of a host's threads are no further devices.
  const Index devices = machine.is_gpu() ? placement.devices() : placement.ranks;
  result.ideal_seconds =
      placement.devices() == 1 ? result.step_seconds : seconds_on_one_device(machine, job) / real(devices);
  result.node_hours = result.total_seconds / 3600 * real(placement.nodes());
  result.gpu_hours =
      machine.is_gpu() ? result.total_seconds / 3600 * real(placement.devices()) / real(placement.slices) : 0;
  return result;
}

}  // namespace halocell::model
