// Forecasts and validations as JSON and CSV, for programs.
#pragma once

#include <string>
#include <vector>

#include "model/validation.hpp"

namespace halocell::model {

/// A list, with an object for each forecast. Each of these ends in a newline.
std::string to_json(const std::vector<Forecast>& rows);
std::string to_json(const Validation& validation);
std::string to_csv(const std::vector<Forecast>& rows);
std::string to_csv(const Validation& validation);

}  // namespace halocell::model
