// The reference semantics of a table: it tries the transitions in order, 64 at a time.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "rules/golly/transition_table.hpp"

namespace halocell::rules {

class TableMatcher {
 public:
  explicit TableMatcher(TransitionTable table);

  const TransitionTable& table() const { return table_; }
  /// The output of the first transition that matches. If none does, the cell stays as it is.
  State next(const Neighbourhood& cells) const;

 private:
  using States = std::array<State, kMaxTableCells>;

  std::size_t place_of(std::size_t batch, std::size_t input, std::size_t state) const {
    return (input * table_.states + state) * batches_ + batch;
  }
  /// The transitions of a batch that take this state for this input, a bit each.
  std::uint64_t accepting(std::size_t batch, std::size_t input, State state) const {
    return accepting_[place_of(batch, input, state)];
  }
  /// Of the candidates, those that match. Only the lowest bit is certain to be there.
  std::uint64_t match_arranged(std::size_t batch, std::uint64_t candidates, const States& states) const;
  std::uint64_t match_in_any_order(std::size_t batch, std::uint64_t candidates, const States& states) const;

  TransitionTable table_;
  std::size_t batches_;
  std::vector<std::uint64_t> accepting_;
};

}  // namespace halocell::rules
