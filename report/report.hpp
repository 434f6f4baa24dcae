// Forecasts and validations as a page of HTML with charts, as JSON and as CSV.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "model/validation.hpp"

namespace halocell::report {

/// `measured` are runs of the same problem, to be drawn on the curves.
std::string scaling_report(const model::Machine& machine, const std::vector<model::Forecast>& rows,
                           const std::vector<model::Case>& measured);

/// Cases that are one problem on several counts of devices, or one share for each device, get a scaling curve.
std::string validation_report(const model::Machine& machine, const model::Validation& validation);

/// A list, with an object for each forecast. Each of these ends in a newline.
std::string to_json(const std::vector<model::Forecast>& rows);
std::string to_json(const model::Validation& validation);
std::string to_csv(const std::vector<model::Forecast>& rows);
std::string to_csv(const model::Validation& validation);

/// A whole page that needs no other file. `body` is markup.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace halocell::report
