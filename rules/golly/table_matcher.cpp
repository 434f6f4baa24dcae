#include "rules/golly/table_matcher.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace halocell::rules {
namespace {

constexpr std::size_t kBatch = 64;

/// Whether every neighbour can have an input of its own that takes it, by augmenting paths.
class Seating {
 public:
  /// Bit i of `choices[n]` says that input i takes neighbour n. Both count from 1.
  Seating(const std::array<unsigned, kMaxTableCells>& choices, std::size_t cells) : choices_(choices), cells_(cells) {}

  bool seats_all() {
    for (std::size_t neighbour = 1; neighbour < cells_; ++neighbour) {
      unsigned tried = 0;
      if (!seat(neighbour, tried)) return false;
    }
    return true;
  }

 private:
  bool seat(std::size_t neighbour, unsigned& tried) {
    while (const unsigned open = choices_[neighbour] & ~tried) {
      const int input = std::countr_zero(open);
      tried |= 1U << input;
      if (seated_[input] != 0 && !seat(seated_[input], tried)) continue;
      seated_[input] = neighbour;
      return true;
    }
    return false;
  }

  std::array<unsigned, kMaxTableCells> choices_;
  std::size_t cells_;
  std::array<std::size_t, kMaxTableCells> seated_{};
};

}  // namespace

TableMatcher::TableMatcher(TransitionTable table)
    : table_(std::move(table)),
      batches_((table_.transitions.size() + kBatch - 1) / kBatch),
      accepting_(batches_ * table_.cells.size() * table_.states) {
  for (std::size_t input = 0; input < table_.cells.size(); ++input) {
    for (std::size_t batch = 0; batch < batches_; ++batch) {
      std::map<std::uint32_t, std::uint64_t> users_of_set;
      for (std::size_t bit = 0; bit < std::min(kBatch, table_.transitions.size() - batch * kBatch); ++bit) {
        users_of_set[table_.transitions[batch * kBatch + bit].inputs[input]] |= std::uint64_t{1} << bit;
      }
      for (const auto& [set, users] : users_of_set) {
        // A set of one state is at that state's place, and bound variables make very many of those.
        const bool single = set < static_cast<std::uint32_t>(table_.states);
        const std::size_t end = single ? set + 1 : table_.states;
        for (std::size_t state = single ? set : 0; state < end; ++state) {
          if (table_.sets[set][state]) accepting_[place_of(batch, input, state)] |= users;
        }
      }
    }
  }
}

State TableMatcher::next(const Neighbourhood& cells) const {
  States states{};
  for (std::size_t i = 0; i < table_.cells.size(); ++i) states[i] = cells(table_.cells[i].x, table_.cells[i].y);
  for (std::size_t batch = 0; batch < batches_; ++batch) {
    const std::uint64_t candidates = accepting(batch, 0, states[0]);
    if (candidates == 0) continue;
    const std::uint64_t matches =
        table_.permute ? match_in_any_order(batch, candidates, states) : match_arranged(batch, candidates, states);
    if (matches != 0) return table_.transitions[batch * kBatch + std::countr_zero(matches)].output;
  }
  return states[0];
}

std::uint64_t TableMatcher::match_arranged(std::size_t batch, std::uint64_t candidates, const States& states) const {
  const std::size_t cells = table_.cells.size();
  std::uint64_t matches = 0;
  for (const Arrangement& arrangement : table_.arrangements) {
    std::uint64_t left = candidates;
    for (std::size_t i = 1; i < cells && left != 0; ++i) left &= accepting(batch, arrangement[i], states[i]);
    matches |= left;
  }
  return matches;
}

std::uint64_t TableMatcher::match_in_any_order(std::size_t batch, std::uint64_t candidates,
                                               const States& states) const {
  const std::size_t cells = table_.cells.size();
  // Most transitions fall here: they have an input that takes none of the neighbours.
  for (std::size_t input = 1; input < cells && candidates != 0; ++input) {
    std::uint64_t takers = 0;
    for (std::size_t i = 1; i < cells; ++i) takers |= accepting(batch, input, states[i]);
    candidates &= takers;
  }
  for (; candidates != 0; candidates &= candidates - 1) {
    const int bit = std::countr_zero(candidates);
    std::array<unsigned, kMaxTableCells> choices{};
    for (std::size_t i = 1; i < cells; ++i) {
      for (std::size_t input = 1; input < cells; ++input) {
        choices[i] |= static_cast<unsigned>(accepting(batch, input, states[i]) >> bit & 1) << input;
      }
    }
    if (Seating(choices, cells).seats_all()) return std::uint64_t{1} << bit;
  }
  return 0;
}

}  // namespace halocell::rules
