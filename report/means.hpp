// Means against the parameters that replicas or runs differ in, as a table and as a plot.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace halocell::report {

/// The seeds that were pooled, or a replica or a run on its own.
struct MeansRow {
  struct Mean {
    /// As a record has it.
    std::string key;
    /// NaN if it is undefined.
    double mean = 0;
    std::optional<double> error = {};
    std::string withheld = {};
    /// A power of an observable, which is shown only if it is asked for.
    bool is_moment = false;
  };

  /// By name: the rule, the size, the parameters, and any soup and input.
  std::vector<std::pair<std::string, std::string>> settings;
  std::int64_t seeds = 1;
  std::int64_t samples = 0;
  std::vector<Mean> means;
};

/// Everything here throws InputError. This does for a record that has no means.
std::vector<MeansRow> means_rows(const std::string& record_json);

/// The keys of the means that have these names. With no names, those of all but the moments.
std::vector<std::string> chosen_means(const std::vector<MeansRow>& rows, const std::vector<std::string>& names);
/// The setting of this name, or with no name the one that takes the most values. Those must be numbers, or sizes.
std::string chosen_axis(const std::vector<MeansRow>& rows, const std::string& name);

/// The settings, `seeds` and `samples`, then each mean with its NAME.error, and last why errors are `withheld`.
std::string means_csv(const std::vector<MeansRow>& rows, const std::vector<std::string>& names);
/// A chart for each mean, with a curve for each value of the other settings.
std::string means_svg(const std::vector<MeansRow>& rows, const std::vector<std::string>& names,
                      const std::string& against);

}  // namespace halocell::report
