// The rows that one look at the cells adds to the CSV files of analyses.
#pragma once

#include <fmt/format.h>

#include "engine/analysis/clusters.hpp"
#include "simulation/analyses/analysis_request.hpp"

namespace halocell::simulation {

/// Every call is collective, within Engine::inspect(). It serves one generation.
class AnalysisRows {
 public:
  /// The arguments must outlive this. `threads` are this rank's.
  AnalysisRows(const Analyses& request, const Grouping& grouping, engine::Sampler& sampler, Index generation,
               int threads)
      : request_(request), grouping_(grouping), sampler_(sampler), generation_(generation), threads_(threads) {}

  std::string histogram(const NamedQuantity& quantity);
  std::string correlation(const NamedQuantity& quantity);
  std::string cluster_sizes(const NamedQuantity& quantity);
  std::string cluster_stats(const NamedQuantity& quantity);

 private:
  std::string row(std::size_t group, const std::string& columns) const {
    return fmt::format("{},{}{}\n", generation_, columns, grouping_.labels[group]);
  }
  const std::vector<engine::ClusterSizes>& clusters(const NamedQuantity& quantity);

  const Analyses& request_;
  const Grouping& grouping_;
  engine::Sampler& sampler_;
  Index generation_;
  int threads_;
  /// By quantity, since two files may need the same.
  std::map<int, std::vector<engine::ClusterSizes>> clusters_;
};

/// One kind of CSV file: those that are asked for, and their columns between the generation and the replica's.
struct TableKind {
  std::vector<Analysis> Analyses::*files;
  const char* columns;
  std::string (AnalysisRows::*rows)(const NamedQuantity&);
};

inline constexpr std::array kTableKinds{
    TableKind{&Analyses::histograms, "low,high,count,fraction", &AnalysisRows::histogram},
    TableKind{&Analyses::correlations, "axis,distance,pairs,covariance,correlation,equal", &AnalysisRows::correlation},
    TableKind{&Analyses::cluster_sizes, "size,clusters", &AnalysisRows::cluster_sizes},
    TableKind{&Analyses::cluster_stats, "clusters,cells,mean_size,weighted_mean_size,largest",
              &AnalysisRows::cluster_stats}};

}  // namespace halocell::simulation
