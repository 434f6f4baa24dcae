// Shrinks a circuit by a random walk. Each step builds one gate anew from other signals, keeping its value only in the
// cases where an output would notice. Gates that are no longer read fall away.
#include <algorithm>
#include <tuple>
#include <utility>

#include "compiler/logic/gate_search.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

// The sizes found hardly change within a factor of two of these.
constexpr int kTwoGateTries = 3;
constexpr std::size_t kFarOperandOdds = 6;
/// A little room to grow, used now and then, lets the walk out of a hollow.
constexpr std::size_t kSpareGates = 2;
constexpr std::size_t kGrowthOdds = 4;

std::uint8_t with_operand_negated(std::uint8_t table, int operand) {
  const auto value = [&](int k) { return Gate::kOperands[k] ^ (k == operand ? 0xFFU : 0U); };
  return static_cast<std::uint8_t>(Gate{table, {}}.apply(value(0), value(1), value(2)));
}

/// Puts gates that may read later ones in order, without those that nothing reads or that only pass a signal on.
class Sorter {
 public:
  explicit Sorter(const Circuit& circuit)
      : from_(circuit), placed_(circuit.gates.size(), -1), to_{circuit.inputs, {}, {}} {
    to_.gates.reserve(circuit.gates.size() + 1);
    for (int output : circuit.outputs) {
      while (is_wire(output) && gate(output).table == Gate::kFirst) output = gate(output).operands[0];
      to_.outputs.push_back(place(output));
    }
  }

  Circuit take() { return std::move(to_); }

 private:
  const Gate& gate(int signal) const { return from_.gates[signal - from_.inputs]; }
  bool is_wire(int signal) const {
    return signal >= from_.inputs && (gate(signal).table == Gate::kFirst || gate(signal).table == Gate::kNotFirst);
  }

  int place(int signal) {
    if (signal < from_.inputs) return signal;
    int& placed = placed_[signal - from_.inputs];
    if (placed >= 0) return placed;
    Gate moved = gate(signal);
    for (int k = 0; k < 3; ++k) {
      int& operand = moved.operands[k];
      for (; is_wire(operand); operand = gate(operand).operands[0]) {
        if (gate(operand).table == Gate::kNotFirst) moved.table = with_operand_negated(moved.table, k);
      }
      operand = moved.depends_on(k) ? place(operand) : 0;
    }
    placed = to_.add(moved.table, moved.operands[0], moved.operands[1], moved.operands[2]);
    return placed;
  }

  const Circuit& from_;
  std::vector<int> placed_;
  Circuit to_;
};

class Walk {
 public:
  /// Its gates have 2 or 3 `operands`.
  Walk(const Circuit& circuit, const Specification& specification, int operands, Effort& effort)
      : operands_(operands), values_(specification.inputs), target_(specification.outputs.front()), effort_(effort) {
    move_to(Sorter(circuit).take());
  }

  const Circuit& circuit() const { return circuit_; }

  /// The circuit is in order, and meets the specification.
  void move_to(Circuit circuit) {
    circuit_ = std::move(circuit);
    values_.resize(2 * signals());  // The second half is for aim_at().
    for (int s = circuit_.inputs; s < signals(); ++s) values_.compute(s, gate(s));
    effort_.spend(circuit_.gates.size() * (8 + 2 * values_.words()));
  }

  /// It ends with at most `most_gates`, or with no more than it had. False if nothing changed.
  bool step(std::size_t most_gates) {
    const int signal = circuit_.inputs + effort_.below(circuit_.gates.size());
    aim_at(signal);
    // A wire saves nothing where an output is its negation, and the step then goes on.
    const std::optional<Gate> wire = find_wire(values_, usable_, target_, effort_);
    if (wire && replace(signal, *wire, std::nullopt, circuit_.gates.size() - 1)) return true;
    choose_candidates(signal);
    if (const auto found = gate_for(target_)) {
      return replace(signal, *found, std::nullopt, circuit_.gates.size());
    }
    for (int attempt = 0; attempt < kTwoGateTries; ++attempt) {
      if (try_two_gates(signal, most_gates)) return true;
    }
    return false;
  }

 private:
  const Gate& gate(int signal) const { return circuit_.gates[signal - circuit_.inputs]; }
  int signals() const { return circuit_.inputs + static_cast<int>(circuit_.gates.size()); }

  std::optional<Gate> gate_for(const Target& target) {
    return (operands_ == 3 ? find_gate : find_two_input_gate)(values_, candidates_, target, effort_);
  }

  /// Negates a signal, to find the cases in which it matters and the signals that do not depend on it.
  void aim_at(int signal) {
    const int shadow = signals();
    changed_.assign(shadow, 0);
    changed_[signal] = shadow;
    values_.compute(shadow + signal, {Gate::kNotFirst, {signal, signal, signal}});
    usable_.clear();
    for (int s = 0; s < shadow; ++s) {
      if (s > signal) {
        Gate moved = gate(s);
        for (int& operand : moved.operands) operand += changed_[operand];
        if (moved.operands != gate(s).operands) {
          changed_[s] = shadow;
          values_.compute(shadow + s, moved);
        }
      }
      if (changed_[s] == 0) usable_.push_back(s);
    }
    for (std::size_t w = 0; w < values_.words(); ++w) {
      std::uint64_t matters = 0;
      for (const int output : circuit_.outputs) matters |= values_[output][w] ^ values_[output + changed_[output]][w];
      target_.ones[w] = matters & values_[signal][w];
      target_.zeros[w] = matters & ~values_[signal][w];
    }
    effort_.spend(50 + 3 * changed_.size() + (changed_.size() - usable_.size()) * (8 + 2 * values_.words()));
  }

  /// Leaves out one of the gate's operands, which makes sure of a change, and returns it.
  int choose_candidates(int signal) {
    const int banned = gate(signal).operands[effort_.below(operands_)];
    candidates_ = usable_;
    std::erase(candidates_, banned);
    effort_.sample(candidates_, kMaxCandidates);
    return banned;
  }

  /// A signal a gate or two before this one, or now and then any.
  int near(int signal) {
    if (effort_.one_in(kFarOperandOdds)) return usable_[effort_.below(usable_.size())];
    do {
      signal = gate(signal).operands[effort_.below(operands_)];
    } while (signal >= circuit_.inputs && effort_.one_in(2));
    return signal;
  }

  bool try_two_gates(int signal, std::size_t most_gates) {
    const int u = near(signal);
    const int v = operands_ == 3 ? near(signal) : u;
    if (operands_ == 3 && u == v) return false;
    if (const int banned = choose_candidates(signal); u == banned || v == banned) return false;
    // With one operand beside the rest, a gate that never negates the rest would only pass it on.
    Peeled last = peel(values_, target_, u, v, operands_ == 3 ? static_cast<unsigned>(effort_.bits()) : 1);
    if (u == v) last.table = (last.table & 0x11) * 3 | (last.table & 0x88) / 2 * 3;
    effort_.spend(60 + 12 * values_.words());
    const std::optional<Gate> rest = gate_for(last.rest);
    if (!rest) return false;
    const bool may_grow = circuit_.gates.size() < most_gates && effort_.one_in(kGrowthOdds);
    return replace(signal, {last.table, {signals(), u, v}}, rest, circuit_.gates.size() + (may_grow ? 1 : 0));
  }

  /// `added` becomes the next signal. Nothing changes if more than `most_gates` would be left.
  bool replace(int signal, const Gate& with, const std::optional<Gate>& added, std::size_t most_gates) {
    trial_ = circuit_;
    trial_.gates[signal - trial_.inputs] = with;
    if (added) trial_.gates.push_back(*added);
    Circuit sorted = Sorter(trial_).take();
    effort_.spend(100 + 15 * trial_.gates.size());
    if (sorted.gates.size() > most_gates) return false;
    move_to(std::move(sorted));
    return true;
  }

  int operands_;
  Circuit circuit_;
  Circuit trial_;
  SignalValues values_;
  Target target_;
  /// How far on a signal's value with the negation lies: 0 if it is the same.
  std::vector<int> changed_;
  std::vector<int> usable_;
  std::vector<int> candidates_;
  Effort& effort_;
};

Circuit smallest_on_walk(const Circuit& circuit, const Specification& specification, int operands, std::size_t steps,
                         Effort& effort, const Estimate& estimate) {
  const std::size_t end = effort.spent() + steps;
  Walk walk(circuit, specification, operands, effort);
  Circuit best = walk.circuit();
  int best_estimate = estimate ? estimate(best) : 0;
  while (effort.spent() < end && !best.gates.empty()) {
    if (!walk.step(best.gates.size() + kSpareGates)) continue;
    const std::size_t gates = walk.circuit().gates.size();
    if (gates > best.gates.size()) continue;
    if (estimate) {
      const int asked = estimate(walk.circuit());
      effort.spend(1500 + 60 * gates);
      if (asked > best_estimate) continue;
      best_estimate = asked;
    }
    best = walk.circuit();
  }
  return best;
}

}  // namespace

Circuit resubstituted(const Circuit& circuit, const Specification& specification, std::size_t steps, Effort& effort,
                      const Estimate& estimate) {
  return smallest_on_walk(circuit, specification, 3, steps, effort, estimate);
}

Circuit annealed(const Circuit& circuit, const Specification& specification, std::size_t steps, Effort& effort,
                 const Estimate& estimate) {
  constexpr int kSpareCost = 2;
  const std::size_t end = effort.spent() + steps;
  Walk walk(circuit, specification, 3, effort);
  Circuit best = walk.circuit();
  Circuit last = best;
  int best_cost = estimate(best);
  int last_cost = best_cost;
  while (effort.spent() < end && !last.gates.empty()) {
    if (!walk.step(last.gates.size() + 1)) continue;
    const int cost = estimate(walk.circuit());
    bool is_taken = cost <= best_cost + kSpareCost;
    for (int rise = last_cost; rise < cost; ++rise) is_taken = is_taken && !effort.one_in(3);
    if (!is_taken) {
      walk.move_to(last);
      continue;
    }
    last = walk.circuit();
    last_cost = cost;
    if (cost < best_cost) std::tie(best, best_cost) = std::pair(last, cost);
  }
  return best;
}

Circuit resubstituted_in_pairs(const Circuit& circuit, const Specification& specification, std::size_t steps,
                               Effort& effort, const Estimate& estimate) {
  return smallest_on_walk(circuit, specification, 2, steps, effort, estimate);
}

}  // namespace halocell
