#include "rules/counting_circuit.hpp"

#include <algorithm>

#include "rules/gate_search.hpp"
#include "rules/truth_table.hpp"

namespace halocell {
namespace {

constexpr std::uint8_t kParity = 0x96;
constexpr std::uint8_t kMajority = 0xE8;
constexpr std::uint8_t kMixed = 0x7E;  // One or two of the three.

/// Any two of these three gates tell apart the four sums of three bits.
constexpr std::array<std::array<std::uint8_t, 2>, 3> kSumCodes{
    {{kParity, kMajority}, {kParity, kMixed}, {kMajority, kMixed}}};

/// Candidates that one front may try at one length: enough for every chain of four gates, and a sample of
/// longer ones. The whole search then takes a fraction of a second.
std::int64_t budget_for(int length) { return length <= 4 ? 2'000'000 : 250'000; }

using Triple = std::array<int, 3>;

/// A neighbourhood as triples of equal weight, of which only the sum matters, and lone signals.
struct Terms {
  StencilCircuit circuit;  // Its column outputs are the lone signals.
  std::vector<Triple> triples;
};

Terms terms_of(Neighbours neighbours) {
  using enum StencilCircuit::Column;
  using enum StencilCircuit::Row;
  StencilCircuit circuit{{3, {}, {kWest, kCentre, kEast}}, {9, {}, {}}};
  const auto at = [&](StencilCircuit::Row row, int signal) { return circuit.column_input(row, signal); };
  const auto down = [&](int signal) { return Triple{at(kAbove, signal), at(kMiddle, signal), at(kBelow, signal)}; };
  circuit.column.outputs = {at(kMiddle, kCentre)};
  if (neighbours == Neighbours::kMoore) {
    // Each row is summed once, centre included, and carries its ones and twos in place of west and east.
    const int ones = circuit.row.add(kParity, kWest, kCentre, kEast);
    const int twos = circuit.row.add(kMajority, kWest, kCentre, kEast);
    circuit.row.outputs = {ones, kCentre, twos};
    return {circuit, {down(0), down(2)}};
  }
  if (neighbours == Neighbours::kHexagonal) {
    return {circuit,
            {{at(kAbove, kWest), at(kAbove, kCentre), at(kMiddle, kWest)},
             {at(kMiddle, kEast), at(kBelow, kCentre), at(kBelow, kEast)}}};
  }
  circuit.column.outputs.push_back(at(kBelow, kCentre));
  return {circuit, {{at(kAbove, kCentre), at(kMiddle, kWest), at(kMiddle, kEast)}}};
}

/// Every way to sum each triple, or to leave it as it is, that ends in few enough signals.
std::vector<StencilCircuit> fronts_of(const Terms& terms) {
  std::vector<StencilCircuit> fronts{terms.circuit};
  for (const Triple& triple : terms.triples) {
    std::vector<StencilCircuit> longer;
    for (const StencilCircuit& front : fronts) {
      for (const auto& code : kSumCodes) {
        Circuit& column = longer.emplace_back(front).column;
        for (const std::uint8_t table : code)
          column.outputs.push_back(column.add(table, triple[0], triple[1], triple[2]));
      }
      Circuit& column = longer.emplace_back(front).column;
      column.outputs.insert(column.outputs.end(), triple.begin(), triple.end());
    }
    fronts = std::move(longer);
  }
  std::erase_if(fronts, [](const StencilCircuit& front) { return front.column.outputs.size() > kMostSearchVariables; });
  return fronts;
}

/// The rule as a function of a front's outputs. Outputs that no neighbourhood gives stay free.
PartialFunction function_behind(const StencilCircuit& front, const Rule& rule) {
  PartialFunction function{static_cast<int>(front.column.outputs.size())};
  for_each_neighbourhood(rule, front, [&](unsigned outputs, State next) {
    (next != 0 ? function.ones : function.zeros) |= std::uint64_t{1} << outputs;
  });
  return function;
}

StencilCircuit joined(StencilCircuit front, const Circuit& tail) {
  std::vector<int> signal = front.column.outputs;
  for (const auto& [table, in] : tail.gates) {
    signal.push_back(front.column.add(table, signal[in[0]], signal[in[1]], signal[in[2]]));
  }
  front.column.outputs = {signal[tail.outputs.front()]};
  return pruned(front);
}

}  // namespace

StencilCircuit search_counting_circuit(const Rule& rule, Neighbours neighbours) {
  const std::vector<StencilCircuit> fronts = fronts_of(terms_of(neighbours));
  std::vector<PartialFunction> functions;
  std::vector<StencilCircuit> expansions;
  for (const StencilCircuit& front : fronts) {
    functions.push_back(function_behind(front, rule));
    expansions.push_back(joined(front, expand(functions.back())));
  }
  StencilCircuit best = *std::ranges::min_element(expansions, {}, &StencilCircuit::gates);
  for (int total = 1; total < best.gates(); ++total) {
    for (std::size_t i = 0; i < fronts.size(); ++i) {
      // expand() has tried chains of up to three, and six variables are too many for chains past four.
      const int length = total - fronts[i].gates();
      if (length < 4 || (length > 4 && functions[i].variables == kMostSearchVariables)) continue;
      std::int64_t budget = budget_for(length);
      if (const auto chain = find_chain(functions[i], length, budget)) return joined(fronts[i], *chain);
    }
  }
  return best;
}

}  // namespace halocell
