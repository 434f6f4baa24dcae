// What a run tells of itself at its end, as text and as JSON.
#pragma once

#include "workloads/vlasov/forecast.hpp"

namespace halocell::workloads::vlasov {

/// What a result does not hold.
struct Account {
  DeviceDescription device;
  RunForecast forecast;
  /// Of this attempt.
  Index start_step = 0;
  double step_seconds = 0;
  double total_seconds = 0;
  scheme::Ending ending = scheme::kGoesOn;
  /// A signal's name, or "time limit".
  std::optional<std::string> stop = {};
  /// The particles that are at rmax or beyond.
  Index outside = 0;
  /// As they were warned of.
  std::vector<std::string> doubts = {};
};

/// Sets the result's text, JSON and failure from the rest of it.
void describe(const Setup& setup, const Account& account, api::VlasovResult& result);

}  // namespace halocell::workloads::vlasov
