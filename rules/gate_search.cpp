#include "rules/gate_search.hpp"

#include <bit>

namespace halocell {
namespace {

using Cases = std::uint64_t;

constexpr std::array<Cases, kMostSearchVariables> kWhereSet{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                                            0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

Cases where(int variable, int value) { return value != 0 ? kWhereSet[variable] : ~kWhereSet[variable]; }

PartialFunction restricted(const PartialFunction& f, Cases cases) {
  return {f.variables, f.ones & cases, f.zeros & cases};
}

/// The variables that every circuit must read, as a bit set: flipping one alone changes the result somewhere.
unsigned essential_variables(const PartialFunction& f) {
  unsigned essential = 0;
  for (int v = 0; v < f.variables; ++v) {
    const Cases differ = ((f.ones >> (1 << v) & f.zeros) | (f.zeros >> (1 << v) & f.ones)) & where(v, 0);
    essential |= static_cast<unsigned>(differ != 0) << v;
  }
  return essential;
}

std::optional<std::uint8_t> table_over(const PartialFunction& f, int a, int b, int c) {
  std::uint8_t table = 0;
  for (int m = 0; m < 8; ++m) {
    const PartialFunction part = restricted(f, where(a, m & 4) & where(b, m & 2) & where(c, m & 1));
    if (part.ones != 0 && part.zeros != 0) return std::nullopt;
    if (part.ones != 0) table |= 1 << m;
  }
  return table;
}

/// Adds one gate on the variables alone that computes `f`, if there is one.
std::optional<int> add_single_gate(const PartialFunction& f, unsigned essential, Circuit& circuit) {
  for (int a = 0; a < f.variables; ++a) {
    for (int b = a + 1; b < f.variables; ++b) {
      for (int c = b + 1; c < f.variables; ++c) {
        if ((essential & ~(1U << a | 1U << b | 1U << c)) != 0) continue;
        if (const auto table = table_over(f, a, b, c)) return circuit.add(*table, a, b, c);
      }
    }
  }
  return std::nullopt;
}

/// A last gate on (rest, u, v), and what the rest of the chain must then compute.
struct LastGate {
  std::uint8_t table = 0;
  PartialFunction rest;
};

/// For each value of (u, v) the gate gives a constant where `f` is one, and otherwise passes the rest
/// on or negates it, as the next bit of `negations` says. Nothing once `negations` has run past all choices.
std::optional<LastGate> peel(const PartialFunction& f, int u, int v, unsigned negations) {
  LastGate last{0, {f.variables, 0, 0}};
  negations <<= 1;  // Negating every choice only negates the rest, so the first is fixed.
  for (int m = 0; m < 4; ++m) {
    const PartialFunction part = restricted(f, where(u, m & 2) & where(v, m & 1));
    if (part.ones == 0) continue;
    if (part.zeros == 0) {
      last.table |= 0x11 << m;
      continue;
    }
    const bool negate = (negations & 1) != 0;
    negations >>= 1;
    last.table |= (negate ? 0x01 : 0x10) << m;
    last.rest.ones |= negate ? part.zeros : part.ones;
    last.rest.zeros |= negate ? part.ones : part.zeros;
  }
  if (negations != 0) return std::nullopt;
  return last;
}

/// Searches from the output backwards, which branches far less than trying gates forwards.
std::optional<int> add_chain(const PartialFunction& f, int gates, std::int64_t& budget, Circuit& circuit) {
  --budget;
  const unsigned essential = essential_variables(f);
  if (std::popcount(essential) > 2 * gates + 1) return std::nullopt;
  if (gates == 1) return add_single_gate(f, essential, circuit);
  for (int u = 0; u < f.variables; ++u) {
    for (int v = u + 1; v < f.variables && budget > 0; ++v) {
      if (std::popcount(essential & ~(1U << u | 1U << v)) > 2 * gates - 1) continue;
      for (unsigned negations = 0; const auto last = peel(f, u, v, negations); ++negations) {
        if (const auto rest = add_chain(last->rest, gates - 1, budget, circuit)) {
          return circuit.add(last->table, *rest, u, v);
        }
      }
    }
  }
  return std::nullopt;
}

int add_expansion(const PartialFunction& f, int variable, Circuit& circuit) {
  constexpr std::uint8_t kSelect = 0xCA;
  for (int gates = 1; gates <= 3; ++gates) {
    std::int64_t unlimited = INT64_MAX;
    if (const auto signal = add_chain(f, gates, unlimited, circuit)) return *signal;
  }
  const int if_set = add_expansion(restricted(f, where(variable, 1)), variable - 1, circuit);
  const int if_clear = add_expansion(restricted(f, where(variable, 0)), variable - 1, circuit);
  return circuit.add(kSelect, variable, if_set, if_clear);
}

}  // namespace

std::optional<Circuit> find_chain(const PartialFunction& function, int gates, std::int64_t& budget) {
  Circuit circuit{function.variables, {}, {}};
  const std::optional<int> output = add_chain(function, gates, budget, circuit);
  if (!output) return std::nullopt;
  circuit.outputs = {*output};
  return circuit;
}

Circuit expand(const PartialFunction& function) {
  Circuit circuit{function.variables, {}, {}};
  const int output = add_expansion(function, function.variables - 1, circuit);
  circuit.outputs = {output};
  return circuit;
}

}  // namespace halocell
