// What follows from the analyses that a run is asked for, before any cell is looked at.
#pragma once

#include "engine/analysis/sampler.hpp"
#include "plan/placement.hpp"
#include "simulation/outputs/output_request.hpp"

namespace halocell::simulation {

inline constexpr Index kMaxBins = Index{1} << 16;
/// Of one histogram or correlation at one generation, over all replicas.
inline constexpr Index kMaxAnalysisRows = Index{1} << 22;

using api::Analyses;
using api::Analysis;

struct NamedQuantity : engine::Quantity {
  /// As the rule spells it.
  std::string name;
};

/// Throws InputError for one that the rule lacks.
NamedQuantity quantity_named(const std::string& name, const Problem& problem);
/// Null if none are given for it.
const api::Bins* bins_for(const Analyses& request, const NamedQuantity& quantity, const Problem& problem);
Index farthest_along(int axis, const Analyses& request, const Problem& problem);
/// The part of the first replica that a map shows.
Box mapped_box(const Outputs& request, const Problem& problem);
/// When they are due along the way.
Trigger analysis_trigger(const Analyses& request);

/// The replicas that share their rows, and the last columns of those rows. Each text is empty or starts with a comma.
struct Grouping {
  std::vector<engine::ReplicaGroup> groups;
  std::string heading;
  std::vector<std::string> labels;
};
Grouping grouping_of(const Analyses& request, const Problem& problem);

/// The names of all its CSV files, and of its maps. A map along the way has the name of a frame.
std::vector<std::filesystem::path*> analysis_tables(Analyses& request);
std::vector<std::filesystem::path*> analysis_maps(Analyses& request);

/// Throws InputError for whatever cannot work. It writes no file.
void check_analyses(const Outputs& request, const Problem& problem);
/// Adds the work of taking them all so many times.
void price_analyses(const Outputs& request, const Problem& problem, Index times, Overheads& overheads);

}  // namespace halocell::simulation
