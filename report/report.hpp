// Forecasts and validations as one page of HTML, with charts.
#pragma once

#include <string>
#include <vector>

#include "model/validation.hpp"

namespace halocell::report {

/// `measured` are runs of the same problem, to be drawn on the curves.
std::string scaling_report(const model::Machine& machine, const std::vector<model::Forecast>& rows,
                           const std::vector<model::Case>& measured);

/// Cases that are one problem on several counts of devices, or one share for each device, get a scaling curve.
std::string validation_report(const model::Machine& machine, const model::Validation& validation);

}  // namespace halocell::report
