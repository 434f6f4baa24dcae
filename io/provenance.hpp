// What a run needs besides the cells to go on from a pattern or an array that halocell wrote. It lies in a comment.
#pragma once

#include "plan/problem.hpp"

namespace halocell::io {

/// A rule as a file remembers it.
struct StoredRule {
  std::string name;
  /// Of its source. Empty for a rule that its name brings back.
  std::string digest;
  Parameters parameters;
  /// Of those parameters that were not at theirs.
  Parameters defaults;
};

StoredRule stored_rule_of(const Rule& rule);

struct Provenance {
  StoredRule rule;
  /// Of a random rule.
  std::optional<std::uint64_t> seed;
  Index generation = 0;
  /// As --boundary spells it. Empty for a part of a grid.
  std::string boundary;
  /// Of an unbounded pattern.
  std::optional<Plane> plane;
  /// What a plain array of a rule's only field is of.
  std::string field;
  /// The array's first axis counts them.
  bool replicas = false;
  /// Of a pattern's text, which shows whether that is whole.
  std::optional<Index> population;
};

/// Of these cells of the problem's grid.
Provenance provenance_of(const Problem& problem, Index generation, const Box& window);

/// Follows a comment's own mark.
inline constexpr std::string_view kProvenanceMark = "halocell {";

/// One line of ASCII that starts with that mark, and back. Throws InputError.
std::string to_comment(const Provenance& provenance);
Provenance parse_provenance(std::string_view comment);

}  // namespace halocell::io
