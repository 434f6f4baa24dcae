#include "simulation/analyses/analysis_rows.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "engine/analysis/correlation.hpp"

namespace halocell::simulation {
namespace {

/// Each is rounded to 15 digits of the larger end, so that one that should be 0.3 or 7 is.
std::vector<double> edges_of(const api::Bins& bins) {
  std::vector<double> edges(bins.count + 1, bins.high);
  edges.front() = bins.low;
  for (Index i = 1; i < bins.count; ++i) {
    const long double share = static_cast<long double>(i) / bins.count;
    const long double low = bins.low;
    const long double edge =
        bins.logarithmic ? low * std::pow(bins.high / low, share) : low + (bins.high - low) * share;
    const long double larger = bins.logarithmic ? edge : std::max(std::abs(bins.low), std::abs(bins.high));
    const long double per_digit = std::pow(10.0L, 14 - std::floor(std::log10(larger)));
    edges[i] = std::clamp(static_cast<double>(std::round(edge * per_digit) / per_digit) + 0, edges[i - 1], bins.high);
  }
  return edges;
}

/// Whole numbers get bins of a whole width, which is 1 if there are at most `most` of them.
std::vector<double> usual_edges(const engine::Extremes& range, Index most) {
  constexpr Index kUsualBins = 100;
  if (!range.are_whole) return edges_of({"", range.low, range.high, range.low < range.high ? kUsualBins : 1});
  const Index values = static_cast<Index>(range.high - range.low) + 1;
  const Index width = values <= most ? 1 : ceil_div(values, kUsualBins);
  std::vector<double> edges(ceil_div(values, width) + 1);
  for (Index i = 0; i < std::ssize(edges); ++i) edges[i] = range.low + real(i * width);
  return edges;
}

/// NaN for nothing over nothing, with the same sign on any processor.
double ratio_of(double part, double whole) { return whole > 0 ? part / whole : NAN; }

}  // namespace

std::string AnalysisRows::histogram(const NamedQuantity& quantity) {
  const std::vector<engine::ReplicaGroup>& groups = grouping_.groups;
  const api::Bins* given = bins_for(request_, quantity, sampler_.problem());
  std::vector<std::vector<double>> all_edges;
  if (given != nullptr) {
    all_edges.assign(groups.size(), edges_of(*given));
  } else {
    for (const engine::Extremes& range : engine::extremes(sampler_, quantity, groups))
      all_edges.push_back(usual_edges(range, std::min(kMaxBins, kMaxAnalysisRows / std::ssize(groups))));
  }
  const auto all_counts = engine::count_in_bins(sampler_, quantity, groups, all_edges);
  std::string text;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::vector<double>& edges = all_edges[group];
    const std::vector<std::uint64_t>& counts = all_counts[group];
    const double cells = real(sampler_.problem().replica_cells() * std::ssize(groups[group]));
    const auto add = [&](double low, double high, std::uint64_t count, bool even_if_empty) {
      if (count > 0 || even_if_empty)
        text += row(group, fmt::format("{},{},{},{}", low, high, count, static_cast<double>(count) / cells));
    };
    add(-HUGE_VAL, edges.front(), counts.front(), given != nullptr);
    for (std::size_t i = 1; i < edges.size(); ++i) add(edges[i - 1], edges[i], counts[i], true);
    add(edges.back(), HUGE_VAL, counts[edges.size()], given != nullptr);
    add(NAN, NAN, counts.back(), false);
  }
  return text;
}

std::string AnalysisRows::correlation(const NamedQuantity& quantity) {
  const Problem& problem = sampler_.problem();
  const std::vector<engine::Extremes> ranges = engine::extremes(sampler_, quantity, grouping_.groups);
  std::vector<std::string> texts(ranges.size());
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    const auto all = engine::correlations(sampler_, quantity, grouping_.groups, ranges, axis,
                                          farthest_along(axis, request_, problem));
    for (std::size_t group = 0; group < all.size(); ++group) {
      for (std::size_t distance = 0; distance < all[group].size(); ++distance) {
        const auto& [pairs, equal_pairs, covariance] = all[group][distance];
        const double variance = all[group].front().covariance;
        texts[group] += row(group, fmt::format("{},{},{},{},{},{}", "xyz"[axis], distance, pairs, covariance,
                                               ratio_of(covariance, variance), real(equal_pairs) / real(pairs)));
      }
    }
  }
  return fmt::format("{}", fmt::join(texts, ""));
}

const std::vector<engine::ClusterSizes>& AnalysisRows::clusters(const NamedQuantity& quantity) {
  std::vector<engine::ClusterSizes>& all = clusters_[quantity.index];
  if (all.empty()) {
    all = engine::cluster_sizes(sampler_, quantity, grouping_.groups,
                                {request_.cluster_neighbours == Analyses::Neighbours::kAll, request_.cluster_zeros},
                                threads_);
  }
  return all;
}

std::string AnalysisRows::cluster_sizes(const NamedQuantity& quantity) {
  std::string text;
  for (std::size_t group = 0; group < grouping_.groups.size(); ++group) {
    for (const auto& [size, count] : clusters(quantity)[group]) text += row(group, fmt::format("{},{}", size, count));
  }
  return text;
}

std::string AnalysisRows::cluster_stats(const NamedQuantity& quantity) {
  std::string text;
  for (std::size_t group = 0; group < grouping_.groups.size(); ++group) {
    Index all = 0;
    Index cells = 0;
    Index largest = 0;
    double squares = 0;
    for (const auto& [size, count] : clusters(quantity)[group]) {
      all += count;
      cells += size * count;
      largest = size;
      squares += real(size) * real(size * count);
    }
    text += row(group, fmt::format("{},{},{},{},{}", all, cells, ratio_of(real(cells), real(all)),
                                   ratio_of(squares, real(cells)), largest));
  }
  return text;
}

}  // namespace halocell::simulation
