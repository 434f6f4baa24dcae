// The options of maps of means, histograms, correlations and clusters.
#include <cmath>

#include "engine/analysis/correlation.hpp"
#include "simulation/analyses/analysis_request.hpp"
#include "simulation/options/run_options.hpp"

namespace halocell::api {
namespace {

/// The NAME of NAME=REST, and the rest. Anything that does not start with a name, like ./a=b.csv, is all rest.
std::pair<std::string, std::string> part_quantity(const std::string& text) {
  const auto end = std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  if (end == text.begin() || end == text.end() || *end != '=') return {"", text};
  return {{text.begin(), end}, {end + 1, text.end()}};
}

std::string with_quantity(const std::string& quantity, const std::string& rest) {
  if (!quantity.empty()) return quantity + "=" + rest;
  return part_quantity(rest).first.empty() ? rest : "./" + rest;
}

Option analysis_row(const char* name, const char* help, std::vector<Analysis>& analyses) {
  const ValueType<Analysis> type{"a file, or NAME=FILE",
                                 [](const std::string& text) {
                                   const auto [quantity, file] = part_quantity(text);
                                   return file.empty() ? std::nullopt : std::optional(Analysis{quantity, file});
                                 },
                                 [](const Analysis& each) { return with_quantity(each.quantity, each.path.string()); },
                                 Option::kWritten};
  Option option = row({name, "[NAME=]FILE", help}, analyses, type);
  option.with_files = [](const std::string& text, const Option::FileChange& change) {
    const auto [quantity, file] = part_quantity(text);
    return with_quantity(quantity, change(file));
  };
  return option;
}

std::optional<Bins> parse_bins(const std::string& text) {
  const auto [quantity, rest] = part_quantity(text);
  const std::vector<std::string> parts = split(rest, ",");
  const bool logarithmic = parts.size() == 4 && lower_case(parts.back()) == "log";
  if (parts.size() != 3 && !logarithmic) return std::nullopt;
  const Bins bins{quantity, parse_number<double>(parts[0]).value_or(NAN), parse_number<double>(parts[1]).value_or(NAN),
                  parse_integer(parts[2]).value_or(0), logarithmic};
  const bool has_range = std::isfinite(bins.high - bins.low) && bins.low < bins.high && (!logarithmic || bins.low > 0);
  return has_range && bins.count >= 1 && bins.count <= simulation::kMaxBins ? std::optional(bins) : std::nullopt;
}

ValueType<Bins> bins_type() {
  return {fmt::format("LOW,HIGH,COUNT with the lower end first and up to {} bins, like 0,1,50 or u=0.01,100,40,log",
                      simulation::kMaxBins),
          parse_bins, [](const Bins& bins) {
            return with_quantity(bins.quantity, fmt::format("{},{},{}{}", bins.low, bins.high, bins.count,
                                                            bins.logarithmic ? ",log" : ""));
          }};
}

}  // namespace

OptionGroup analysis_options(Analyses& analyses) {
  return {
      "Analyses (NAME: a field, layer, observable, state or state_2; default: the state or first field)",
      {analysis_row("mean-map", "Each cell's mean over the replicas, as .tif, .npy or .png. Repeatable, like the next.",
                    analyses.mean_maps),
       analysis_row("histogram", "A CSV file of the cells in each bin.", analyses.histograms),
       analysis_row("correlation", "A CSV file of the correlation, and the chance to be equal, against distance.",
                    analyses.correlations),
       analysis_row("cluster-sizes", "A CSV file of how many connected regions of equal value have each size.",
                    analyses.cluster_sizes),
       analysis_row("cluster-stats", "A CSV file of their count, mean size and largest.", analyses.cluster_stats),
       row({"bins", "[NAME=]LOW,HIGH,N", "Add ,log for equal ratios. Default: one for each whole number, else 100."},
           analyses.bins, bins_type()),
       row({"max-distance", "N", "Of correlations, in cells. Default: half the side, up to 64."}, analyses.max_distance,
           whole<Index>(1, engine::kMaxDistance)),
       row({"cluster-neighbours", "faces|all", "With all, cells touch at edges and corners too. Default: faces."},
           analyses.cluster_neighbours, one_of<Analyses::Neighbours>({"faces", "all"})),
       row({"cluster-zeros", "", "Cells at 0 form clusters too, and are no background."}, analyses.cluster_zeros,
           on_or_off()),
       row({"analyse-every", "N", "Generations between analyses. Default: only at the end."}, analyses.every,
           whole<Index>(1, kMaxGenerations)),
       row({"analyse-per-decade", "N", "Instead, this many for each factor of ten in the steps."}, analyses.per_decade,
           whole<Index>(1, simulation::kMaxPerDecade)),
       row({"pool-seeds", "", "Replicas that differ in their seeds alone share their rows."}, analyses.pool_seeds,
           on_or_off())}};
}

}  // namespace halocell::api
