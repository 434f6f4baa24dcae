#include "cli/options/report_options.hpp"

#include <algorithm>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"

namespace halocell::cli {

OptionGroup report_options() {
  return {"Reports",
          {{"report", "FILE", "One page of HTML, with charts."}, {"csv", "FILE", "The same figures as a table."}}};
}

void check_reports(const Settings& settings, std::vector<std::filesystem::path> read) {
  std::ranges::copy(settings.existing({"config", "machine", "input"}), std::back_inserter(read));
  for (const char* name : {"report", "csv"}) {
    if (!settings.has(name)) continue;
    const std::filesystem::path path = settings.get(name)->text;
    check_writable(path);
    check_spares(path, read);
    check_extension(path, name == std::string_view("report") ? ".html" : ".csv");
    read.push_back(path);
  }
}

void write_reports(const Settings& settings, const std::string& html, const std::string& csv) {
  if (const auto path = settings.get("report")) write_file(path->text, html);
  if (const auto path = settings.get("csv")) write_file(path->text, csv);
}

}  // namespace halocell::cli
