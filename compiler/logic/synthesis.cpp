// Builds a first circuit for a specification, greedily, from each output backwards.
#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <numeric>
#include <utility>

#include "compiler/logic/gate_search.hpp"
#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

/// Information, in fixed point.
using Bits = std::int64_t;
constexpr int kFraction = 16;
constexpr Bits kOneBit = Bits{1} << kFraction;

/// A gate is worth its place if it settles so many bits, or this share of all that are left.
constexpr Bits kWorthBits = 8 * kOneBit;
constexpr Bits kWorthShare = 10;

/// By repeated squaring, which gives one more binary digit each time.
Bits log_2(std::uint64_t n) {
  Bits result = static_cast<Bits>(std::bit_width(n)) - 1;
  std::uint64_t mantissa = n << (30 - result);
  for (int digit = 0; digit < kFraction; ++digit) {
    mantissa = mantissa * mantissa >> 30;
    result = 2 * result + static_cast<Bits>(mantissa >> 31);
    mantissa >>= mantissa >> 31;
  }
  return result;
}

struct Totals {
  int ones = 0;
  int zeros = 0;

  Totals operator-(const Totals& other) const { return {ones - other.ones, zeros - other.zeros}; }
};

/// Some signals on only the cases that a target cares about, its ones first, so that counting is quick.
class Histogram {
 public:
  Histogram(const SignalValues& signals, std::span<const int> chosen, const Target& target) {
    const std::vector<std::size_t> ones = members(target.ones);
    const std::vector<std::size_t> zeros = members(target.zeros);
    whole_ = {static_cast<int>(ones.size()), static_cast<int>(zeros.size())};
    one_words_ = (ones.size() + 63) / 64;
    packed_ = SignalValues(static_cast<int>(chosen.size()), one_words_ + (zeros.size() + 63) / 64);
    for (int s = 0; s < packed_.count(); ++s) {
      for (std::size_t i = 0; i < ones.size(); ++i) packed_[s][i / 64] |= signals.bit(chosen[s], ones[i]) << i % 64;
      for (std::size_t i = 0; i < zeros.size(); ++i) {
        packed_[s][one_words_ + i / 64] |= signals.bit(chosen[s], zeros[i]) << i % 64;
      }
    }
  }

  std::size_t words() const { return packed_.words(); }
  Totals whole() const { return whole_; }

  /// Signals go by their place among the chosen.
  Totals where_both(int u, int v) const {
    Totals totals;
    for (std::size_t w = 0; w < words(); ++w) {
      (w < one_words_ ? totals.ones : totals.zeros) += std::popcount(packed_[u][w] & packed_[v][w]);
    }
    return totals;
  }

 private:
  static std::vector<std::size_t> members(const Cases& cases) {
    std::vector<std::size_t> list;
    for (std::size_t w = 0; w < cases.size(); ++w) {
      for (std::uint64_t rest = cases[w]; rest != 0; rest &= rest - 1) list.push_back(64 * w + std::countr_zero(rest));
    }
    return list;
  }

  Totals whole_;
  std::size_t one_words_ = 0;
  SignalValues packed_{0, 0};
};

/// A last gate on (rest, u, v), and how much information it leaves to the rest.
struct LastGate {
  int u = 0;
  int v = 0;
  unsigned negations = 0;
  Bits left = INT64_MAX;
};

class Synthesis {
 public:
  Synthesis(const SignalValues& inputs, std::size_t most_gates, Effort& effort)
      : signals_(inputs), circuit_{inputs.count(), {}, {}}, gates_left_(most_gates), effort_(effort) {
    for (std::size_t n = 1; n <= 64 * inputs.words(); ++n) n_log_n_.push_back(static_cast<Bits>(n) * log_2(n));
    effort.spend(40 * n_log_n_.size());
  }

  /// Peels off the gate that settles the most. If none settles much, it first solves half of the cases on their own.
  std::optional<int> solve(const Target& target) {
    if (gates_left_ == 0) return std::nullopt;
    --gates_left_;
    const std::vector<int> chosen = candidates();
    if (const auto gate = find_gate(signals_, chosen, target, effort_)) return add(*gate);
    const Histogram histogram(signals_, chosen, target);
    effort_.spend(chosen.size() * (64 * histogram.words() + chosen.size() * (8 + 2 * histogram.words())));
    LastGate last = best_last_gate(histogram, chosen);
    const Bits whole = entropy(histogram.whole());
    if (whole - last.left < std::clamp(whole / kWorthShare, Bits{1}, kWorthBits)) {
      const auto [input, half] = best_half(target);
      const std::optional<int> solved = solve(half);
      if (!solved) return std::nullopt;
      last = {input, *solved, 0};
    }
    const Peeled peeled = peel(signals_, target, last.u, last.v, last.negations);
    const std::optional<int> rest = solve(peeled.rest);
    if (!rest) return std::nullopt;
    return add({peeled.table, {*rest, last.u, last.v}});
  }

  const Circuit& circuit() const { return circuit_; }

 private:
  int add(const Gate& gate) {
    circuit_.gates.push_back(gate);
    signals_.resize(signals_.count() + 1);
    signals_.compute(signals_.count() - 1, gate);
    return signals_.count() - 1;
  }

  /// The inputs, and as many gates as there is room for.
  std::vector<int> candidates() {
    std::vector<int> chosen(circuit_.gates.size());
    std::iota(chosen.begin(), chosen.end(), circuit_.inputs);
    effort_.sample(chosen, kMaxCandidates - circuit_.inputs);
    for (int input = 0; input < circuit_.inputs; ++input) chosen.push_back(input);
    effort_.sample(chosen, kMaxCandidates);
    return chosen;
  }

  Bits entropy(const Totals& totals) const {
    return n_log_n_[totals.ones + totals.zeros] - n_log_n_[totals.ones] - n_log_n_[totals.zeros];
  }

  LastGate best_last_gate(const Histogram& histogram, const std::vector<int>& chosen) const {
    std::vector<Totals> alone;
    LastGate best;
    for (int u = 0; u < std::ssize(chosen); ++u) {
      alone.push_back(histogram.where_both(u, u));
      for (int v = 0; v < u; ++v) {
        const Totals both = histogram.where_both(u, v);
        const std::array quarters{histogram.whole() - alone[u] - (alone[v] - both), alone[v] - both, alone[u] - both,
                                  both};
        // Quarters are negated so that the rest is as lopsided as can be.
        Totals rest;
        unsigned negations = 0;
        for (unsigned m = 0; m < 4; ++m) {
          const auto [fewer, more] = std::minmax(quarters[m].ones, quarters[m].zeros);
          rest = {rest.ones + fewer, rest.zeros + (fewer > 0 ? more : 0)};
          negations |= (quarters[m].ones > fewer ? 1U : 0U) << m;
        }
        if (entropy(rest) < best.left) best = {chosen[u], chosen[v], negations, entropy(rest)};
      }
    }
    return best;
  }

  /// The input that parts the cases best, give or take some chance, and the target on one side of it.
  std::pair<int, Target> best_half(const Target& target) {
    std::vector<int> inputs(circuit_.inputs);
    std::iota(inputs.begin(), inputs.end(), 0);
    const Histogram histogram(signals_, inputs, target);
    int best = 0;
    Bits least = INT64_MAX;
    for (const int input : inputs) {
      const Totals set = histogram.where_both(input, input);
      const Totals clear = histogram.whole() - set;
      if (set.ones + set.zeros == 0 || clear.ones + clear.zeros == 0) continue;
      const Bits left = entropy(set) + entropy(clear) + effort_.below(4 * kOneBit);
      if (left < least) best = input;
      least = std::min(least, left);
    }
    const std::uint64_t side = effort_.one_in(2) ? 0 : ~std::uint64_t{0};
    Target half = target;
    for (std::size_t w = 0; w < signals_.words(); ++w) {
      half.ones[w] &= signals_[best][w] ^ side;
      half.zeros[w] &= signals_[best][w] ^ side;
    }
    return {best, half};
  }

  SignalValues signals_;
  Circuit circuit_;
  std::size_t gates_left_;
  Effort& effort_;
  std::vector<Bits> n_log_n_{0};
};

}  // namespace

std::optional<Circuit> synthesise(const Specification& specification, std::size_t most_gates, Effort& effort) {
  Synthesis synthesis(specification.inputs, most_gates, effort);
  std::vector<int> outputs;
  for (const Target& target : specification.outputs) {
    const std::optional<int> signal = synthesis.solve(target);
    if (!signal) return std::nullopt;
    outputs.push_back(*signal);
  }
  Circuit circuit = synthesis.circuit();
  circuit.outputs = outputs;
  return circuit;
}

}  // namespace halocell
