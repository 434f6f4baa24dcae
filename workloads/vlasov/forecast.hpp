// What a run will take, from the tuner's timings of one device and the model's links between them.
#pragma once

#include "model/forecast.hpp"
#include "workloads/vlasov/setup.hpp"
#include "workloads/vlasov/timings.hpp"

namespace halocell::workloads::vlasov {

struct RunForecast {
  /// That the run is to take.
  Config config;
  /// Of its job, only the placement is set. It has no ranges.
  model::Forecast times;
};

/// For all the steps, though a collapse ends a run sooner. It needs no device. Throws InputError as check_shares()
/// does.
RunForecast forecast(const Setup& setup, const model::Machine& machine, const Placement& placement, Reporter& reporter);

/// One of the placement's devices.
DeviceDescription device_of(const model::Machine& machine, const Placement& placement);

api::VlasovForecast row_of(const model::Forecast& times);
nlohmann::ordered_json to_json(const api::VlasovForecast& row);
/// As `halocell predict vlasov` prints them.
api::Report report_of(const std::vector<api::VlasovForecast>& rows);

}  // namespace halocell::workloads::vlasov
