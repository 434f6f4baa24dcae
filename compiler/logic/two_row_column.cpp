#include "compiler/logic/two_row_column.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "compiler/logic/candidate.hpp"
#include "compiler/logic/searched_once.hpp"
#include "compiler/logic/stage_cases.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

constexpr int kPairRows = 4;
/// A longer column leaves the search too many ways to go, and a gate is a small share of it.
constexpr std::size_t kMaxPairedGates = 14;
/// A walk takes about a thirtieth of a second.
constexpr std::size_t kPairWalkSteps = 20'000'000;

std::vector<int> signals_from(int first, int count) {
  std::vector<int> signals(count);
  std::iota(signals.begin(), signals.end(), first);
  return signals;
}

/// Both results in one circuit, in which the same gate on the same signals stands once.
Circuit side_by_side(const Circuit& half, const std::array<std::vector<int>, 2>& inputs, int pair_inputs) {
  Circuit pair{pair_inputs, {}, {}};
  std::map<Gate, int> known;
  for (std::vector<int> signals : inputs) {
    for (Gate gate : half.gates) {
      for (int k = 0; k < 3; ++k) gate.operands[k] = gate.depends_on(k) ? signals[gate.operands[k]] : pair_inputs - 1;
      const auto [entry, is_new] = known.try_emplace(gate);
      if (is_new) entry->second = pair.add(gate.table, gate.operands[0], gate.operands[1], gate.operands[2]);
      signals.push_back(entry->second);
    }
    for (const int output : half.outputs) pair.outputs.push_back(signals[output]);
  }
  return pair;
}

/// Empty if some inputs must give two different outputs.
std::optional<Specification> specify_distinct(const InputCases& inputs, int input_count, const InputCases& outputs,
                                              int output_count) {
  std::map<std::uint64_t, unsigned> seen;
  InputCases distinct;
  std::vector<unsigned> wanted;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto [entry, is_new] = seen.try_emplace(inputs[i], outputs[i]);
    if (entry->second != outputs[i]) return std::nullopt;
    if (!is_new) continue;
    distinct.push_back(inputs[i]);
    wanted.push_back(entry->second);
  }
  return specify(distinct, input_count, wanted, output_count);
}

/// A rule that counts treats its three rows' sums alike. So one circuit, a half, can give either result from the sums
/// of the two inner rows, that of the outer row on its side, and its centre. Gates on the inner sums alone serve twice.
class Half {
 public:
  /// `ones` and `twos` are the carried digits of a row's sum, and all else that is carried is the centre's.
  Half(const StencilCircuit& circuit, int ones, int twos, const InputCases& cases, const InputCases& results)
      : planes_(circuit.planes()), pair_inputs_(kPairRows * circuit.carried()) {
    for (const int half : {0, 1}) {
      for (const int row : {1, 2, 3 * half}) {
        for (const int digit : {ones, twos}) places_[half].push_back(row * circuit.carried() + digit);
      }
      for (int s = 0; s < circuit.carried(); ++s) {
        if (s != ones && s != twos) places_[half].push_back((1 + half) * circuit.carried() + s);
      }
      std::ranges::copy(outputs_in({pair_inputs_, {}, places_[half]}, cases), std::back_inserter(cases_));
      for (const std::uint64_t both : results) results_.push_back((both >> half * planes_) % (1U << planes_));
    }
  }

  /// Both halves. It searches on only while they have no fewer than `plain_gates`. Empty if the rule does not count.
  std::optional<Circuit> search(std::size_t plain_gates, Effort& effort) const {
    std::optional<Circuit> half;
    for (const Circuit& adder : {coarse_adder(), binary_adder()}) {
      const std::optional<Circuit> found = completed(adder, effort);
      if (found && (!half || gates_of_both(*found) < gates_of_both(*half))) half = found;
    }
    if (!half) return std::nullopt;
    if (const auto whole = specify_distinct(cases_, inputs(), results_, planes_);
        whole && std::cmp_greater_equal(gates_of_both(*half), plain_gates))
      half = annealed(*half, *whole, 2 * kPairWalkSteps, effort, gates_of_both);
    return side_by_side(*half, places_, pair_inputs_);
  }

 private:
  /// A half's inputs, which the centre's signals follow.
  enum Input { kUpperOnes, kUpperTwos, kLowerOnes, kLowerTwos, kOuterOnes, kOuterTwos };

  int inputs() const { return static_cast<int>(places_[0].size()); }

  /// The inner rows' sum, in three binary digits.
  Circuit binary_adder() const {
    constexpr std::uint8_t kBoth = Gate::kOperands[0] & Gate::kOperands[1];
    constexpr std::uint8_t kEither = Gate::kOperands[0] ^ Gate::kOperands[1];
    Circuit half{inputs(), {}, signals_from(kOuterOnes, inputs() - kOuterOnes)};
    const int carry = half.add(kBoth, kUpperOnes, kLowerOnes, kLowerOnes);
    half.outputs.push_back(half.add(kEither, kUpperOnes, kLowerOnes, kLowerOnes));
    for (const std::uint8_t table : {Gate::kParity, Gate::kMajority})
      half.outputs.push_back(half.add(table, kUpperTwos, kLowerTwos, carry));
    return half;
  }

  /// It takes in the outer ones as well, with only three shared gates, but does not tell a sum of 0 from 2, nor 5
  /// from 7.
  Circuit coarse_adder() const {
    constexpr std::uint8_t kMajorityWithFirstNegated = 0x8E;
    Circuit half{inputs(), {}, signals_from(kOuterTwos, inputs() - kOuterTwos)};
    const int lean = half.add(kMajorityWithFirstNegated, kLowerOnes, kUpperTwos, kLowerTwos);
    const int carry = half.add(Gate::kMajority, kUpperOnes, kLowerOnes, lean);
    half.outputs.push_back(half.add(Gate::kMajority, lean, carry, kOuterOnes));
    half.outputs.push_back(half.add(Gate::kParity, kUpperTwos, kLowerTwos, lean));
    half.outputs.push_back(half.add(Gate::kParity, kUpperOnes, kLowerOnes, kOuterOnes));
    return half;
  }

  /// With the logic behind the adder. Empty if the adder hides something that the rule depends on.
  std::optional<Circuit> completed(Circuit half, Effort& effort) const {
    const auto rest =
        specify_distinct(outputs_in(half, cases_), static_cast<int>(half.outputs.size()), results_, planes_);
    const auto first = rest ? synthesise(*rest, 2 * kMaxPairedGates, effort) : std::nullopt;
    if (!first) return std::nullopt;
    half.outputs = half.add(resubstituted(*first, *rest, kPairWalkSteps / 8, effort), half.outputs);
    return half;
  }

  static int gates_of_both(const Circuit& half) {
    std::uint64_t shared = (1U << kOuterOnes) - 1;
    int signal = half.inputs;
    for (const Gate& gate : half.gates) {
      const auto is_shared = [&](int k) { return (shared >> gate.operands[k] & 1) != 0 || !gate.depends_on(k); };
      shared |= (is_shared(0) && is_shared(1) && is_shared(2) ? std::uint64_t{1} : 0) << signal++;
    }
    return 2 * static_cast<int>(half.gates.size()) - (std::popcount(shared) - kOuterOnes);
  }

  int planes_;
  int pair_inputs_;
  /// For each result, where a half's inputs are among those of the pair.
  std::array<std::vector<int>, 2> places_;
  InputCases cases_;
  InputCases results_;
};

/// Which of the carried signals a gate with this table gives.
std::optional<int> carried_gate(const Circuit& row, std::uint8_t table) {
  const auto found = std::ranges::find_if(
      row.outputs, [&](int s) { return s >= row.inputs && row.gates[s - row.inputs].table == table; });
  if (found == row.outputs.end()) return std::nullopt;
  return static_cast<int>(found - row.outputs.begin());
}

/// The search saw 0 in the inputs that are not `usable`, and a kernel has other values there.
void ignore_inputs(Circuit& circuit, const std::vector<bool>& usable) {
  for (Gate& gate : circuit.gates) {
    const auto value = [&](int k) {
      return gate.operands[k] >= circuit.inputs || usable[gate.operands[k]] ? Gate::kOperands[k] : 0U;
    };
    gate.table = static_cast<std::uint8_t>(gate.apply(value(0), value(1), value(2)));
  }
}

std::optional<Circuit> search_two_rows(const StencilCircuit& circuit) {
  const Circuit& column = circuit.column;
  if (column.gates.size() < 2 || column.gates.size() > kMaxPairedGates) return std::nullopt;
  Circuit best = side_by_side(column, {signals_from(0, column.inputs), signals_from(circuit.carried(), column.inputs)},
                              kPairRows * circuit.carried());
  const std::size_t plain_gates = 2 * column.gates.size();
  const std::vector<bool> usable = needed_signals(best);
  InputCases cases = column_cases(circuit, usable, kPairRows);
  if (cases.empty()) return std::nullopt;
  Effort effort;
  shuffle(cases, effort);
  const InputCases results = outputs_in(best, cases);

  const std::optional<int> ones = carried_gate(circuit.row, Gate::kParity);
  const std::optional<int> twos = carried_gate(circuit.row, Gate::kMajority);
  const std::optional<Circuit> halves =
      ones && twos ? Half(circuit, *ones, *twos, cases, results).search(plain_gates, effort) : std::nullopt;
  const std::vector<unsigned> wanted(results.begin(), results.end());
  best = halves && halves->gates.size() < plain_gates
             ? *halves
             : resubstituted(best, specify(cases, best.inputs, wanted, 2 * circuit.planes()), kPairWalkSteps, effort);
  if (best.gates.size() == plain_gates) return std::nullopt;
  ignore_inputs(best, usable);
  const auto is_unusable = [&](int signal) { return signal < best.inputs && !usable[signal]; };
  if (std::ranges::any_of(best.outputs, is_unusable)) return std::nullopt;
  if (outputs_in(best, cases) != results) throw Failure("a circuit for two rows does not match its rule");
  return best;
}

}  // namespace

const Circuit* two_row_column(const StencilCircuit& circuit) { return searched_once<search_two_rows>(circuit); }

}  // namespace halocell
