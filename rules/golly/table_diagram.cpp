// A node stands for the transitions that can still match after the cells above it, in their order, each with what it
// still asks of the other cells. Equal lists are worked out once.
#include <algorithm>
#include <array>
#include <optional>

#include "compiler/diagram/interner.hpp"
#include "rules/golly/transition_table.hpp"

namespace halocell::rules {
namespace {

constexpr std::size_t kMaxDiagramBytes = 128'000'000;
constexpr std::size_t kMaxSteps = 500'000'000;

/// The sets that the remaining cells must be in, as the first and the number of the rest.
using Demand = std::uint32_t;
constexpr Demand kNoCellsLeft = 0;

/// A demand, and in the low byte the state that meeting it gives.
using Candidate = std::uint32_t;
using Candidates = std::vector<Candidate>;

Candidate candidate_of(Demand demand, std::uint32_t output) { return demand << 8 | output; }
Demand demand_of(Candidate candidate) { return candidate >> 8; }
std::uint32_t output_of(Candidate candidate) { return candidate & 0xFF; }

/// What is left of a demand, or of a candidate, if the next cell is in a set.
struct Step {
  std::uint32_t set = 0;
  std::uint32_t rest = 0;
};

class DiagramBuilder {
 public:
  explicit DiagramBuilder(const TransitionTable& table)
      : table_(table), sets_(table.sets), levels_(table.cells.size()), first_alike_(table.states) {
    for (int state = 0; state < table.states; ++state) every_state_.set(state);
    sets_.push_back(every_state_);
    demands_.number_of({});
    find_alike_states();
  }

  LayeredDiagram build() {
    const std::vector<Step> steps = first_steps();
    const Demand anything = demand_for(Candidates(levels_.size() - 1, static_cast<std::uint32_t>(sets_.size() - 1)));
    std::vector<std::uint32_t> root(table_.states);
    for (std::uint32_t centre = 0; centre < root.size(); ++centre) {
      Candidates candidates = after(steps, centre);
      candidates.push_back(candidate_of(anything, centre));
      root[centre] = node_for(1, std::move(candidates));
    }
    levels_[0].nodes.number_of(root);
    LayeredDiagram diagram{root.size(), std::vector<Layer>(levels_.size())};
    for (std::size_t i = 0; i < levels_.size(); ++i) diagram.layers[i] = {table_.cells[i], levels_[i].nodes.words()};
    return diagram;
  }

 private:
  struct Level {
    Interner lists;
    std::vector<std::uint32_t> node_of_list;
    Interner nodes;
  };

  struct DemandFacts {
    bool always_met = true;
    /// The last list that had it.
    std::uint32_t seen_in = 0;
    /// Its place among the expansions, or 0.
    std::uint32_t expansion = 0;
  };

  /// Neighbours in states that no set tells apart lead to the same node.
  void find_alike_states() {
    std::vector<bool> used(sets_.size());
    for (const TableTransition& transition : table_.transitions) {
      for (std::size_t i = 1; i < levels_.size(); ++i) used[transition.inputs[i]] = true;
    }
    Interner memberships;
    std::vector<std::size_t> firsts;
    for (std::size_t state = 0; state < first_alike_.size(); ++state) {
      std::vector<std::uint32_t> bits(sets_.size() / 32 + 1);
      for (std::size_t set = 0; set < sets_.size(); ++set) {
        if (used[set] && sets_[set][state]) bits[set / 32] |= 1U << set % 32;
      }
      const std::uint32_t kind = memberships.number_of(bits);
      if (kind == firsts.size()) firsts.push_back(state);
      first_alike_[state] = firsts[kind];
    }
  }

  /// Counts work, and looks at the memory.
  void spend(std::size_t steps) {
    steps_taken_ += steps;
    std::size_t bytes = demands_.bytes() + facts_.size() * sizeof(DemandFacts) + expansions_.bytes();
    for (const Level& level : levels_) bytes += level.lists.bytes() + level.nodes.bytes();
    if (steps_taken_ <= kMaxSteps && bytes <= kMaxDiagramBytes) return;
    throw InputError("its table is too intricate: turning it into a look-up takes over {}",
                     bytes > kMaxDiagramBytes ? "128 MB" : "500 million steps");
  }

  /// Where the order is free, sorted sets stand for all their orders.
  Demand demand_for(std::vector<std::uint32_t> sets) {
    if (table_.permute) std::ranges::sort(sets);
    Demand rest = kNoCellsLeft;
    std::ranges::reverse(sets);
    for (const std::uint32_t set : sets) {
      const bool always_met = facts_[rest].always_met && sets_[set] == every_state_;
      rest = demands_.number_of(std::array{set, rest});
      if (rest == facts_.size()) facts_.push_back({always_met});
    }
    spend(32 * sets.size());
    return rest;
  }

  std::vector<Step> first_steps() {
    std::vector<Step> steps;
    std::vector<std::uint32_t> sets(levels_.size() - 1);
    for (const TableTransition& transition : table_.transitions) {
      for (const Arrangement& arrangement : table_.arrangements) {
        for (std::size_t i = 0; i < sets.size(); ++i) sets[i] = transition.inputs[arrangement[i + 1]];
        steps.push_back({transition.inputs[0], candidate_of(demand_for(sets), transition.output)});
      }
    }
    return steps;
  }

  /// Pairs of a set and a demand: the next cell meets the first set, or where the order is free, any of them.
  Interner::Sequence ways_to_meet(Demand demand) {
    if (!table_.permute) return demands_[demand];
    if (facts_[demand].expansion == 0) {
      std::vector<std::uint32_t> sets;
      for (Demand rest = demand; rest != kNoCellsLeft; rest = demands_[rest][1]) sets.push_back(demands_[rest][0]);
      std::vector<std::uint32_t> ways;
      for (auto set = sets.begin(); set != sets.end(); set = std::upper_bound(set, sets.end(), *set)) {
        std::vector<std::uint32_t> others(sets.begin(), set);
        others.insert(others.end(), set + 1, sets.end());
        ways.insert(ways.end(), {*set, demand_for(others)});
      }
      facts_[demand].expansion = expansions_.number_of(ways) + 1;
    }
    return expansions_[facts_[demand].expansion - 1];
  }

  Candidates after(const std::vector<Step>& steps, std::size_t state) {
    Candidates candidates;
    for (const Step& step : steps) {
      if (sets_[step.set][state]) candidates.push_back(step.rest);
    }
    spend(64 + steps.size() + 8 * candidates.size());
    return candidates;
  }

  /// Drops the candidates that cannot matter and orders those whose order cannot, so that more lists come out equal.
  void simplify(Candidates& candidates) {
    ++lists_seen_;
    std::size_t kept = 0;
    for (const Candidate candidate : candidates) {
      DemandFacts& facts = facts_[demand_of(candidate)];
      if (facts.seen_in == lists_seen_) continue;
      facts.seen_in = lists_seen_;
      while (facts.always_met && kept > 0 && output_of(candidates[kept - 1]) == output_of(candidate)) --kept;
      candidates[kept++] = candidate;
      if (facts.always_met) break;
    }
    candidates.resize(kept);
    for (auto run = candidates.begin(); run != candidates.end();) {
      const auto end =
          std::find_if(run, candidates.end(), [&](Candidate c) { return output_of(c) != output_of(*run); });
      std::sort(run, end);
      run = end;
    }
  }

  /// One of the candidates is always met. Past the last cell, it gives the next state.
  std::uint32_t node_for(std::size_t depth, Candidates candidates) {
    if (depth == levels_.size()) return output_of(candidates.front());
    simplify(candidates);
    Level& level = levels_[depth];
    const std::uint32_t list = level.lists.number_of(candidates);
    if (list < level.node_of_list.size()) return level.node_of_list[list];

    std::vector<Step> steps;
    for (const Candidate candidate : candidates) {
      const Interner::Sequence ways = ways_to_meet(demand_of(candidate));
      for (std::size_t i = 0; i < ways.size(); i += 2) {
        steps.push_back({ways[i], candidate_of(ways[i + 1], output_of(candidate))});
      }
    }
    const std::uint32_t node = level.nodes.number_of(entries_for(depth, steps));
    level.node_of_list.push_back(node);
    return node;
  }

  std::vector<std::uint32_t> entries_for(std::size_t depth, const std::vector<Step>& steps) {
    // Deep in a table of many states, most are named by no step that is left, and all of those lead the same way.
    StateSet named;
    for (const Step& step : steps) {
      if (sets_[step.set] != every_state_) named |= sets_[step.set];
    }
    std::optional<std::uint32_t> otherwise;
    std::vector<std::uint32_t> entries(table_.states);
    for (std::size_t state = 0; state < entries.size(); ++state) {
      if (first_alike_[state] < state) {
        entries[state] = entries[first_alike_[state]];
      } else if (otherwise && !named[state]) {
        entries[state] = *otherwise;
      } else {
        entries[state] = node_for(depth + 1, after(steps, state));
        if (!named[state]) otherwise = entries[state];
      }
    }
    spend(entries.size());
    return entries;
  }

  const TransitionTable& table_;
  StateSet every_state_;
  std::vector<StateSet> sets_;
  std::vector<Level> levels_;
  std::vector<std::size_t> first_alike_;
  Interner demands_;
  std::vector<DemandFacts> facts_{DemandFacts{}};
  Interner expansions_;
  std::uint32_t lists_seen_ = 0;
  std::size_t steps_taken_ = 0;
};

}  // namespace

LayeredDiagram diagram_of(const TransitionTable& table) { return DiagramBuilder(table).build(); }

}  // namespace halocell::rules
