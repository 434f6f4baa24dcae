// Forecasts and validations as tables, for people.
#pragma once

#include <string>
#include <vector>

#include "base/table.hpp"
#include "model/validation.hpp"

namespace halocell::model {

/// Narrow enough for a terminal, with marks that to_text() of the same rows explains.
Table table_of(const std::vector<Forecast>& rows);
/// With everything spelled out.
Table wide_table_of(const std::vector<Forecast>& rows);
Table table_of(const std::vector<Case>& cases);
Table summary_of(const Validation& validation);

/// Sentences on the rows as a whole, such as where more devices stop paying.
std::vector<std::string> remarks_on(const Machine& machine, const std::vector<Forecast>& rows);
std::string remark_on(const Validation& validation);

/// Their table, and its footnotes.
std::string to_text(const std::vector<Forecast>& rows);

}  // namespace halocell::model
