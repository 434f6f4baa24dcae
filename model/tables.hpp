// Forecasts and validations as data, for programs, and as tables, for people.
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

/// The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

/// Narrow enough for a terminal, with marks that to_text() of the same rows explains.
Table table_of(const std::vector<Forecast>& rows);
/// With everything spelled out.
Table wide_table_of(const std::vector<Forecast>& rows);
Table table_of(const std::vector<Case>& cases);
Table summary_of(const Validation& validation);

/// Sentences on the rows as a whole, such as where more devices stop paying.
std::vector<std::string> remarks_on(const Machine& machine, const std::vector<Forecast>& rows);
std::string remark_on(const Validation& validation);

/// In aligned columns.
std::string to_text(const Table& table);
/// Their table, and its footnotes.
std::string to_text(const std::vector<Forecast>& rows);

}  // namespace halocell::model
