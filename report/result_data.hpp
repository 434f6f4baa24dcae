// Forecasts and validations as JSON and CSV, for programs.
#pragma once

#include <string>
#include <vector>

#include "model/validation.hpp"

namespace halocell::report {

/// A list, with an object for each forecast. Each of these ends in a newline.
std::string to_json(const std::vector<model::Forecast>& rows);
std::string to_json(const model::Validation& validation);
std::string to_csv(const std::vector<model::Forecast>& rows);
std::string to_csv(const model::Validation& validation);

}  // namespace halocell::report
