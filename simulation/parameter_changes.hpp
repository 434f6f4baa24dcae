// What it takes to go on with other values of a rule's parameters, and how checkpoints tell of that.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/run_identity.hpp"
#include "plan/record.hpp"

namespace halocell::simulation {

struct ParameterChange {
  Problem problem;
  /// Those in which a value has changed.
  std::vector<Index> replicas = {};
  /// The plan's kernel has one of the old values compiled in.
  bool needs_kernel = false;
};

/// A real number is opened in the rule's formulas when it first changes, and after that it costs no new kernel. Whole
/// numbers, and what a convolution's weights depend on, stay compiled in.
class ParameterChanges {
 public:
  /// `values` has some for each replica. Throws InputError for any that the rule does not take, or that has a schedule.
  ParameterChange weigh(const Plan& plan, const std::vector<Parameters>& values);

 private:
  void open(const Plan& plan, const std::vector<std::string>& names, const std::vector<RulePointer>& rules,
            ParameterChange& change);

  /// A rule is gates only with some parameter compiled in. One change keeps it so, and a second is taken for a loop.
  bool has_kept_gates_ = false;
};

/// Gives a problem's tiles as the changed one has them, and throws InputError for a cell beyond a field's new range.
/// Empty if they stay as they are.
std::function<Tile(const Tile&)> tile_converter(const Problem& problem, const Problem& changed);

/// Gives a problem the parameters of one that differs from it only in those, its steps and its room to grow.
void share_rules(const Problem& from, Problem& to);

/// The `first` identity of a run, with the record's parameters and a mark of those that it began with.
io::RunIdentity as_steered(io::RunIdentity first, const Record& record);
/// What that would be if the run had been changed as the one that is `found`.
io::RunIdentity steered_like(io::RunIdentity first, const io::RunIdentity& found);
/// Gives the record, whose problem is as it began, a checkpoint's parameters. Throws InputError.
void resume_steered(const io::RunIdentity& found, Record& record);

}  // namespace halocell::simulation
