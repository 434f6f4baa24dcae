// Forecasts and validations as one page of HTML, with charts.
#pragma once

#include <string>
#include <vector>

#include "model/validation.hpp"

namespace halocell::model {

/// `measured` are runs of the same problem, to be drawn on the curves.
std::string scaling_report(const Machine& machine, const std::vector<Forecast>& rows,
                           const std::vector<Case>& measured);

/// Cases that are one problem on several counts of devices, or one share for each device, get a scaling curve.
std::string validation_report(const Machine& machine, const Validation& validation);

}  // namespace halocell::model
