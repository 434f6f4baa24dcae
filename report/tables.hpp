// Forecasts, validations and records as tables and text, for people.
#pragma once

#include <string>
#include <vector>

#include "base/table.hpp"
#include "model/validation.hpp"
#include "plan/record.hpp"

namespace halocell::report {

/// Narrow enough for a terminal, with marks that to_text() of the same rows explains.
Table table_of(const std::vector<model::Forecast>& rows);
/// These two have everything spelled out: the figures, and what lies behind them.
Table wide_table_of(const std::vector<model::Forecast>& rows);
Table causes_of(const std::vector<model::Forecast>& rows);
Table table_of(const std::vector<model::Case>& cases);
Table summary_of(const model::Validation& validation);

/// Sentences on the rows as a whole, such as where more devices stop paying.
std::vector<std::string> remarks_on(const model::Machine& machine, const std::vector<model::Forecast>& rows);
/// Whose misses they come from.
std::string remark_on_ranges(const std::vector<model::Forecast>& rows);
std::string describe(const model::Cost& cost);
std::string remark_on(const model::Validation& validation);
std::vector<std::string> remarks_on_set_aside(const model::Validation& validation);

std::string summary(const Record& record);

/// Their table, and its footnotes.
std::string to_text(const std::vector<model::Forecast>& rows);
std::string to_text(const model::Validation& validation);

}  // namespace halocell::report
