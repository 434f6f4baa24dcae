// What makes two runs the same but for their length.
#pragma once

#include <map>

#include "compiler/ir/field.hpp"
#include "io/patterns/golly_grid.hpp"
#include "plan/problem.hpp"

namespace halocell::io {

struct StoredReplica {
  std::uint64_t seed = 0;
  Parameters parameters;
  std::optional<double> soup;
};

/// Reading this parses no rule.
struct RunIdentity {
  std::string rule;
  /// The text of a rule that comes from a file.
  std::string rule_source;
  /// A JSON object.
  std::string parameters = "{}";
  int states = 2;
  int dimensions = 2;
  Grid grid;

  /// The start: a soup's density, or what tells an input file and its place from any other. Neither, for the rule's
  /// own.
  std::optional<double> soup;
  std::uint64_t seed = 0;
  std::string input;
  Index start_generation = 0;
  /// A JSON list of each one's seed and parameters. Empty for a run on its own.
  std::string replicas;
  /// None unless the rule is one of fields.
  Fields fields = {};
  /// Of an unbounded pattern, whose grid is then its live cells' box. Neither that nor its place tells runs apart.
  std::optional<Plane> plane;
  /// What tells each "layer NAME" and "schedule of NAME" from any other.
  std::map<std::string, std::string> data = {};

  int planes() const;
  CellFormat format() const { return fields.empty() ? CellFormat{planes()} : cell_format(fields); }
  int axes() const { return replicas.empty() ? stored_axes(grid.size, dimensions) : kAxes; }
  Index replica_count() const;
  Point replica_size() const { return {grid.size[kX], grid.size[kY], grid.size[kZ] / replica_count()}; }
  /// With `changed` parameters in place of its own. Throws InputError.
  RulePointer restored_rule(const Parameters& changed) const;
  /// These two throw InputError.
  Parameters stored_parameters() const;
  std::vector<StoredReplica> stored_replicas() const;
  /// As --boundary spells it.
  std::string boundary_name() const;
};

/// The whole of a file's grid, where that is an unbounded pattern's and the problem keeps it so.
inline std::optional<LiveBox> live_box_of(const RunIdentity& run, const Problem& problem) {
  return run.plane && problem.plane ? std::optional(LiveBox{Box::of_size(run.grid.size), *run.plane}) : std::nullopt;
}

/// With no start.
RunIdentity identity_of(const Problem& problem);

/// "its seed is 1, not 2", for each way in which a checkpoint's run differs from the one that is `wanted`.
std::vector<std::string> differences(const RunIdentity& found, const RunIdentity& wanted);

}  // namespace halocell::io
