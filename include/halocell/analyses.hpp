// What is worked out from the cells beyond their observables.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace halocell::api {

/// A file, and what it is of.
struct Analysis {
  /// A C++ rule's field, layer or observable. Or "state", or "state_2" for 1 in that state and 0 in any other. Empty
  /// for the state, or the first field.
  std::string quantity = {};
  std::filesystem::path path = {};
};

/// Those of a histogram, of equal widths or ratios.
struct Bins {
  /// Empty for every quantity that has none of its own.
  std::string quantity = {};
  double low = 0;
  double high = 1;
  std::int64_t count = 1;
  bool logarithmic = false;
};

struct Analyses {
  /// Which cells touch: those that share a face, or those too that share only an edge or a corner.
  enum class Neighbours { kFaces, kAll };

  /// For each cell, the mean over all replicas.
  std::vector<Analysis> mean_maps = {};
  std::vector<Analysis> histograms = {};
  std::vector<Bins> bins = {};
  std::vector<Analysis> correlations = {};
  std::optional<std::int64_t> max_distance = {};
  /// How many clusters have each size. And their count, mean size and largest.
  std::vector<Analysis> cluster_sizes = {};
  std::vector<Analysis> cluster_stats = {};
  Neighbours cluster_neighbours = Neighbours::kFaces;
  /// Whether cells at 0 form clusters too.
  bool cluster_zeros = false;

  /// All are taken at the end, and with one of these two along the way too.
  std::int64_t every = 0;
  std::int64_t per_decade = 0;
  /// Replicas that differ in their seeds alone share their rows.
  bool pool_seeds = false;

  bool any() const {
    return !mean_maps.empty() || !histograms.empty() || !correlations.empty() || !cluster_sizes.empty() ||
           !cluster_stats.empty();
  }
};

}  // namespace halocell::api

#pragma GCC visibility pop
