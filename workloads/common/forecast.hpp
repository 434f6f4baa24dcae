// The parts of a forecast that are the same for every workload: the machine, the links, the start and the report.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/forecast.hpp"
#include "model/scaling.hpp"
#include "workloads/common/hardware.hpp"

namespace halocell::workloads {

/// One of the placement's devices.
DeviceDescription device_of(const model::Machine& machine, const Placement& placement);

/// For a run: the profile that the flags name, if it is of this hardware, or else one in which nothing is measured.
model::Machine machine_for(const api::Layout& layout, const api::Flags& flags, const Hardware& hardware,
                           Reporter& reporter);

/// What a prediction's spec says of its nodes.
struct NodeCounts {
  std::vector<Index> nodes;
  std::optional<Index> gpus_per_node;
  std::optional<Index> ranks_per_node;
};

/// One for each count of nodes of the machine that the flags name, or else one for the devices that are here.
std::vector<model::Forecast> forecasts_on(
    const NodeCounts& counts, const api::Layout& layout, const api::Flags& flags, Reporter& reporter,
    const std::function<model::Forecast(const model::Machine&, const Placement&)>& forecast);

/// Each device works for so long, and then all combine so many bytes of each.
double shared_step_seconds(double work_seconds, Index bytes, const model::Machine& machine, const Placement& placement);

/// Given the rest, these set the grade and whether it fits; and the start, the compiling and the totals.
void judge(const model::Machine& machine, model::Forecast& times);
void add_start_and_totals(const model::Machine& machine, double load_seconds, bool compiles, model::Forecast& times);

/// What a workload calls the time of its own work, in JSON and over a column.
struct WorkName {
  const char* key;
  const char* heading;
};

nlohmann::ordered_json forecast_json(const model::Forecast& times, const WorkName& work);

/// As `halocell predict WORKLOAD` prints them.
api::Report forecast_report(const std::vector<model::Forecast>& forecasts, const WorkName& work);

/// The same as a public type, with its rows.
template <class Prediction>
Prediction prediction_of(const std::vector<model::Forecast>& forecasts, const WorkName& work) {
  Prediction prediction{forecast_report(forecasts, work)};
  for (const model::Forecast& times : forecasts) {
    prediction.rows.push_back({times.job.placement.nodes(), times.job.placement.devices(), times.step_seconds,
                               times.total_seconds, times.bytes_per_device, times.fits,
                               std::string(model::name_of(times.grade)), times.unmeasured});
  }
  return prediction;
}

}  // namespace halocell::workloads
