// Holds forecasts against runs that the fit never saw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/forecast.hpp"
#include "plan/record.hpp"

namespace halocell::model {

/// An error is the forecast over the measurement, less 1.
struct Case {
  /// The record's file, if it has one.
  std::string source;
  Forecast forecast;
  double step_seconds = 0;
  double total_seconds = 0;
  /// Packing and waiting, on the device that spent longest in its passes.
  double communication_seconds = 0;
  /// Why the run was not the one that the model prices, if it was not.
  std::optional<std::string> departure = {};

  double step_error() const { return forecast.step_seconds / step_seconds - 1; }
  double total_error() const { return forecast.total_seconds / total_seconds - 1; }
  /// Nothing on one device.
  std::optional<double> communication_error() const;
  std::optional<double> ideal_error() const;
  bool in_range() const { return step_seconds >= forecast.low_seconds && step_seconds <= forecast.high_seconds; }
  /// The passes are forecast to be less than half of the stepping.
  bool bound_by_communication() const;
};

/// Why a record says nothing about the model of this machine, or nothing if it does.
std::optional<std::string> why_unfit_to_validate(const Machine& machine, const Record& record);

/// Throws InputError, with `source` and the reason, for a record that is no evidence.
Case compare(const Machine& machine, const Record& record, const std::string& source);

/// Of the errors' sizes.
struct Errors {
  std::size_t count = 0;
  double median = 0;
  double p90 = 0;
  double worst = 0;
};

struct Validation {
  explicit Validation(std::vector<Case> all);

  /// Those with a departure count in no figure.
  std::vector<Case> set_aside;
  std::vector<Case> cases;
  Errors step;
  /// Of the stepping too, by Forecast::kind.
  std::map<std::string, Errors> by_kind;
  Errors total;
  /// These two are over the cases with several devices.
  Errors communication;
  Errors ideal;
  double share_in_range = 0;
};

}  // namespace halocell::model
