#include "simulation/analyses/analysis_request.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "simulation/analyses/mean_map.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path*> paths_of(std::initializer_list<std::vector<Analysis>*> lists) {
  std::vector<fs::path*> paths;
  for (std::vector<Analysis>* list : lists) {
    for (Analysis& each : *list) paths.push_back(&each.path);
  }
  return paths;
}

void check_analysis_flags(const Analyses& request) {
  const auto require = [](bool is_given, bool holds, const char* flag, const char* what) {
    if (is_given && !holds) throw InputError("--{} needs {}", flag, what);
  };
  const bool has_clusters = !request.cluster_sizes.empty() || !request.cluster_stats.empty();
  const char* clusters = "--cluster-sizes or --cluster-stats";
  const char* any = "an analysis, such as --histogram FILE";
  require(!request.bins.empty(), !request.histograms.empty(), "bins", "--histogram FILE");
  require(request.max_distance.has_value(), !request.correlations.empty(), "max-distance", "--correlation FILE");
  require(request.cluster_neighbours != Analyses::Neighbours::kFaces, has_clusters, "cluster-neighbours", clusters);
  require(request.cluster_zeros, has_clusters, "cluster-zeros", clusters);
  require(request.every != 0, request.any(), "analyse-every", any);
  require(request.per_decade != 0, request.any(), "analyse-per-decade", any);
  require(request.pool_seeds, request.any(), "pool-seeds", any);
  if (request.every != 0 && request.per_decade != 0)
    throw InputError("give --analyse-every or --analyse-per-decade, not both");
}

void check_rows(Index each, const Analyses& request, const Problem& problem, const char* flag) {
  if (each * std::ssize(grouping_of(request, problem).groups) <= kMaxAnalysisRows) return;
  throw InputError("an analysis may have 2^22 rows at a time, over all replicas: lower --{}, or give --pool-seeds",
                   flag);
}

void check_bins(const Analyses& request, const Problem& problem) {
  std::set<std::string> counted_names{""};
  for (const Analysis& each : request.histograms) counted_names.insert(quantity_named(each.quantity, problem).name);
  std::set<std::string> seen;
  for (const api::Bins& bins : request.bins) {
    const std::string name = bins.quantity.empty() ? "" : quantity_named(bins.quantity, problem).name;
    if (!counted_names.contains(name)) throw InputError("--bins is given for {}, which has no --histogram", name);
    if (!seen.insert(name).second) throw InputError("--bins is given twice{}", name.empty() ? "" : " for " + name);
    check_rows(bins.count, request, problem, "bins");
  }
}

Index correlation_rows(const Analyses& request, const Problem& problem) {
  Index rows = 0;
  for (int axis = 0; axis < problem.dimensions(); ++axis) rows += farthest_along(axis, request, problem) + 1;
  return rows;
}

}  // namespace

NamedQuantity quantity_named(const std::string& name, const Problem& problem) {
  const std::string wanted = lower_case(name);
  if (const FieldRule* rule = as_field_rule(*problem.rule)) {
    const std::vector<std::string> names = rule->program().quantities();
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find(names, wanted, lower_case);
    if (name.empty() || (found == names.end() && wanted == "state" && is_one_state(rule->fields())))
      found = names.begin() + std::ssize(rule->program().observables);
    if (found != names.end()) return {{static_cast<int>(found - names.begin())}, *found};
    throw InputError("{} has nothing called {} to analyse, only: {}", rule->name(), in_quotes(name),
                     fmt::join(std::set(names.begin(), names.end()), ", "));
  }
  if (name.empty() || wanted == "state") return {{}, "state"};
  for (int state = 0; state < problem.rule->states(); ++state) {
    if (wanted == fmt::format("state_{}", state)) return {{state}, wanted};
  }
  throw InputError("{} has nothing called {} to analyse, only: state, and state_0 to state_{}", problem.rule->name(),
                   in_quotes(name), problem.rule->states() - 1);
}

const api::Bins* bins_for(const Analyses& request, const NamedQuantity& quantity, const Problem& problem) {
  const api::Bins* found = nullptr;
  for (const api::Bins& bins : request.bins) {
    if (bins.quantity.empty() ? found == nullptr : quantity_named(bins.quantity, problem).index == quantity.index)
      found = &bins;
  }
  return found;
}

Index farthest_along(int axis, const Analyses& request, const Problem& problem) {
  constexpr Index kUsual = 64;
  const Index side = problem.replica_box(0).extent(axis);
  return std::min(request.max_distance.value_or(std::min(side / 2, kUsual)), side - 1);
}

Box mapped_box(const Outputs& request, const Problem& problem) {
  const Box window = window_of(request, problem);
  return (problem.dimensions() < kAxes ? window.slice(0) : window).intersection(problem.replica_box(0));
}

Trigger analysis_trigger(const Analyses& request) {
  if (request.per_decade != 0) return Trigger::per_decade(request.per_decade);
  return request.every != 0 ? Trigger::every(request.every) : Trigger::at_end();
}

Grouping grouping_of(const Analyses& request, const Problem& problem) {
  if (!problem.replicas) return {{{0}}, "", {""}};
  const bool has_inputs = !problem.replica(0).input.empty();
  Grouping grouping{.heading = request.pool_seeds ? ",replicas" : ",replica,seed"};
  for (const Parameter& setting : problem.replica(0).settings()) grouping.heading += "," + csv_heading(setting.name);
  grouping.heading += has_inputs ? ",input" : "";
  std::map<std::string, std::size_t> places;
  for (Index number = 0; number < problem.replica_count(); ++number) {
    const Replica replica = problem.replica(number);
    std::string label = request.pool_seeds ? "" : fmt::format(",{},{}", number, replica.seed);
    for (const Parameter& setting : replica.settings()) label += fmt::format(",{}", setting.value);
    label += has_inputs ? "," + csv_text(replica.input) : "";
    const auto [place, is_new] = places.emplace(label, places.size());
    if (is_new) grouping.groups.emplace_back(), grouping.labels.push_back(label);
    grouping.groups[place->second].push_back(number);
  }
  for (std::size_t i = 0; request.pool_seeds && i < places.size(); ++i)
    grouping.labels[i].insert(0, fmt::format(",{}", grouping.groups[i].size()));
  return grouping;
}

std::vector<fs::path*> analysis_tables(Analyses& request) {
  return paths_of({&request.histograms, &request.correlations, &request.cluster_sizes, &request.cluster_stats});
}

std::vector<fs::path*> analysis_maps(Analyses& request) { return paths_of({&request.mean_maps}); }

void check_analyses(const Outputs& request, const Problem& problem) {
  const Analyses& analyses = request.analyses;
  check_analysis_flags(analyses);
  if (analyses.any() && problem.plane)
    throw InputError("analyses need a grid, and the pattern is unbounded: give --size");
  if (problem.has_seams() && !(analyses.cluster_sizes.empty() && analyses.cluster_stats.empty()))
    throw InputError("clusters cannot be followed across the boundary {}", problem.boundary_name());
  for (const auto* list : {&analyses.mean_maps, &analyses.histograms, &analyses.correlations, &analyses.cluster_sizes,
                           &analyses.cluster_stats}) {
    for (const Analysis& each : *list) quantity_named(each.quantity, problem);
  }
  check_bins(analyses, problem);
  if (!analyses.correlations.empty())
    check_rows(correlation_rows(analyses, problem), analyses, problem, "max-distance");
  for (const Analysis& map : analyses.mean_maps) check_mean_map(map.path, request, problem);
  if (!analyses.mean_maps.empty() && analyses.every != 0 && problem.steps / analyses.every >= kMaxFrames)
    throw InputError("a run may have at most {} maps of one name: raise --analyse-every", kMaxFrames);
}

// A pass over the cells evaluates each, and then takes it in. A pair is about as much work as one of those.
void price_analyses(const Outputs& request, const Problem& problem, Index times, Overheads& overheads) {
  const Analyses& analyses = request.analyses;
  const auto add = [&](Index& sum, Index cells, Index each) {
    sum = static_cast<Index>(std::min(real(sum) + real(cells) * real(each) * real(times), real(kMaxGenerations)));
  };
  const Index cells = problem.grid().cells();
  const Index mapped = mapped_box(request, problem).cells();
  std::set<int> labelled;
  for (const auto* list : {&analyses.cluster_sizes, &analyses.cluster_stats}) {
    for (const Analysis& each : *list) labelled.insert(quantity_named(each.quantity, problem).index);
  }
  add(overheads.analysed_values, mapped * problem.replica_count(), 4 * std::ssize(analyses.mean_maps));
  add(overheads.array_cells, mapped, Index{sizeof(double)} * std::ssize(analyses.mean_maps));
  add(overheads.analysed_values, cells, 4 * std::ssize(analyses.histograms));
  add(overheads.analysed_values, cells,
      (2 + 2 * problem.dimensions() + correlation_rows(analyses, problem)) * std::ssize(analyses.correlations));
  add(overheads.labelled_cells, cells, std::ssize(labelled));
}

}  // namespace halocell::simulation
