#include "workloads/common/forecast.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/json_text.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "model/core/round.hpp"
#include "model/overheads.hpp"
#include "simulation/api/translation.hpp"
#include "workloads/common/sum_stages.hpp"

namespace halocell::workloads {

DeviceDescription device_of(const model::Machine& machine, const Placement& placement) {
  DeviceDescription device = machine.device;
  device.processors = placement.processors;
  return device;
}

model::Machine machine_for(const api::Layout& layout, const api::Flags& flags, const Hardware& hardware,
                           Reporter& reporter) {
  const std::optional<model::Machine> given = api::machine_of(layout.assumptions, flags, false);
  const auto mismatch = given ? model::hardware_mismatch(*given, hardware.description()) : std::nullopt;
  if (mismatch) reporter.warning("the profile is not used: " + *mismatch);
  model::Machine machine = given && !mismatch ? *given : hardware.assumed_machine();
  machine.device = hardware.description();
  return machine;
}

std::vector<model::Forecast> forecasts_on(
    const NodeCounts& counts, const api::Layout& layout, const api::Flags& flags, Reporter& reporter,
    const std::function<model::Forecast(const model::Machine&, const Placement&)>& forecast) {
  if (!api::machine_of(layout.assumptions, flags, false)) {
    for (const char* name : {"nodes", "gpus-per-node", "ranks-per-node"}) {
      if (api::find_flag(flags, name) != nullptr)
        throw InputError("--{} needs --machine FILE, or a preset's name", name);
    }
    const Hardware here(layout, comm::World(), reporter);
    return {forecast(here.assumed_machine(), here.placement)};
  }
  const model::Machine machine = api::required_machine(layout.assumptions, flags, layout.backend);
  std::vector<model::Forecast> forecasts;
  for (const Index nodes : counts.nodes.empty() ? std::vector<Index>{1} : counts.nodes) {
    const model::Allocation allocation = api::allocation_of({nodes, counts.ranks_per_node, counts.gpus_per_node},
                                                            !counts.nodes.empty(), layout, machine);
    forecasts.push_back(forecast(machine, model::place(machine, allocation)));
  }
  return forecasts;
}

double shared_step_seconds(double work_seconds, Index bytes, const model::Machine& machine,
                           const Placement& placement) {
  const std::vector<SumStage> stages = sum_stages(placement.devices());
  double seconds = stages.empty() ? work_seconds : 0;
  for (const SumStage& stage : stages) {
    model::Round round{.nodes = placement.nodes(),
                       .blocks_per_rank = placement.devices_per_rank,
                       .blocks_per_gpu = machine.is_gpu() ? placement.slices : 0,
                       .is_staged = machine.is_gpu() && !placement.mpi_device_buffers};
    round.schedule.device_seconds = {stage.stride == 1 ? work_seconds : 0, 0, machine.constants.submit_seconds};
    if (placement.ranks > 1) round.schedule.spread = machine.spread;
    for (Index device = 0; device < placement.devices_per_node(); ++device) {
      std::vector<model::RoutedMessage>& messages = round.messages.emplace_back();
      for (const Index peer : stage.peers_of(device))
        messages.push_back(
            {model::route_between(placement, machine.device.kind, peer, device), real(bytes), peer - device});
    }
    seconds += model::time_round(machine.interconnect, round).seconds();
  }
  return seconds;
}

void judge(const model::Machine& machine, model::Forecast& times) {
  const Placement& placement = times.job.placement;
  const Index sharers = machine.is_gpu() ? placement.slices : placement.devices_per_node();
  times.grade = times.unmeasured.empty() ? model::Grade::kCalibrated : model::Grade::kEstimated;
  times.fits = real(sharers) * real(times.bytes_per_device) <= machine.memory_bytes;
}

void add_start_and_totals(const model::Machine& machine, double load_seconds, bool compiles, model::Forecast& times) {
  const model::Constants& c = machine.constants;
  const Placement& placement = times.job.placement;
  times.parts.startup_seconds = model::process_seconds(machine, times.job, nullptr) + load_seconds;
  times.parts.compile_seconds = compiles ? c.compile_seconds : 0;
  times.total_seconds =
      times.step_seconds + times.parts.startup_seconds + times.parts.compile_seconds + times.parts.output_seconds;
  times.node_hours = real(placement.nodes()) * times.total_seconds / 3600;
  times.gpu_hours = machine.is_gpu() ? real(placement.devices() / placement.slices) * times.total_seconds / 3600 : 0;
}

nlohmann::ordered_json forecast_json(const model::Forecast& times, const WorkName& work) {
  return {{"nodes", times.job.placement.nodes()},
          {"devices", times.job.placement.devices()},
          {work.key, times.step_seconds},
          {"total_seconds", times.total_seconds},
          {"bytes_per_device", times.bytes_per_device},
          {"fits", times.fits},
          {"grade", model::name_of(times.grade)},
          {"unmeasured", times.unmeasured}};
}

api::Report forecast_report(const std::vector<model::Forecast>& forecasts, const WorkName& work) {
  Table table{{"nodes", "devices", work.heading, "in all", "memory of each", "grade"}};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  std::set<std::string> unmeasured;
  for (const model::Forecast& times : forecasts) {
    const Placement& placement = times.job.placement;
    table.push_back({std::to_string(placement.nodes()), std::to_string(placement.devices()),
                     format_seconds(times.step_seconds), format_seconds(times.total_seconds),
                     format_bytes(real(times.bytes_per_device)) + (times.fits ? "" : " (does not fit)"),
                     std::string(model::name_of(times.grade))});
    json.push_back(forecast_json(times, work));
    unmeasured.insert(times.unmeasured.begin(), times.unmeasured.end());
  }
  return {
      aligned(table) + (unmeasured.empty() ? "" : fmt::format("Never measured: {}.\n", fmt::join(unmeasured, "; "))),
      json_text(json)};
}

}  // namespace halocell::workloads
