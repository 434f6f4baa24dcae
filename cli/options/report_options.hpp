// The options for the model's reports, and the verdict on its errors.
#pragma once

#include "cli/settings.hpp"

namespace halocell::cli {

OptionGroup report_options();
/// Throws now if --report or --csv cannot be written, or would replace a file that an option names or one of `read`.
void check_reports(const Settings& settings, std::vector<std::filesystem::path> read);
void write_reports(const Settings& settings, const std::string& html, const std::string& csv);

inline std::optional<double> read_max_error(const Settings& settings) { return settings.real("max-error", 0, 1000); }

}  // namespace halocell::cli
