// A sweep's records as one table.
#pragma once

#include "jobs/manifest.hpp"
#include "report/means.hpp"

namespace halocell::jobs {

struct Gathered {
  /// A row for each finished case, or for each of its replicas: its folder, its values, and all that its record says.
  /// Keys within keys are joined by dots, so what a later version adds to a record is a column too.
  std::string csv;
  std::size_t finished = 0;
  std::size_t cases = 0;
  /// The files that were read.
  std::vector<std::filesystem::path> sources;
  /// If they were asked for.
  std::vector<report::MeansRow> means = {};
};

/// Throws InputError for a folder that holds no runs, or a record that is broken.
Gathered gather(const std::filesystem::path& folder, bool with_means = false);
/// The same for records that no sweep made, each a case that goes by its path.
Gathered gather_records(const std::vector<std::filesystem::path>& records, bool with_means = false);

}  // namespace halocell::jobs
