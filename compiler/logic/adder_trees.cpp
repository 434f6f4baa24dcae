// An adder tree is the start of a circuit: its column outputs are the signals that a search may build the rest from.
// What the rest leaves unread costs nothing.
#include <array>
#include <numeric>

#include "compiler/logic/stages.hpp"

namespace halocell {
namespace {

using enum StencilCircuit::Column;
using enum StencilCircuit::Row;
using Triple = std::array<int, 3>;
using AdderTrees = std::vector<StencilCircuit>;

constexpr std::uint8_t kA = Gate::kOperands[0];
constexpr std::uint8_t kB = Gate::kOperands[1];
constexpr std::uint8_t kC = Gate::kOperands[2];
constexpr std::uint8_t kAny = kA | kB | kC;
constexpr std::uint8_t kMixed = Gate::kParity ^ Gate::kMajority;  // One or two of the three.

/// What a row carries of each signal that cells show, besides the three cells' own.
enum Summary { kOnes, kTwos, kPresent, kSideOnes, kSideTwos, kSummaries };
constexpr std::array<std::uint8_t, kSummaries> kSummaryGates{Gate::kParity, Gate::kMajority, kAny, kA ^ kC, (kA & kC)};

/// Any two of three gates tell apart the four sums of three bits.
constexpr std::array<std::array<std::uint8_t, 2>, 3> kSumCodes{
    {{Gate::kParity, Gate::kMajority}, {Gate::kParity, kMixed}, {Gate::kMajority, kMixed}}};

void offer(StencilCircuit& tree, int signal) { tree.column.outputs.push_back(signal); }

int offer_gate(StencilCircuit& tree, std::uint8_t table, const Triple& in) {
  offer(tree, tree.column.add(table, in[0], in[1], in[2]));
  return tree.column.outputs.back();
}

void offer_sum(StencilCircuit& tree, const Triple& in, const std::array<std::uint8_t, 2>& code = kSumCodes[0]) {
  for (const std::uint8_t table : code) offer_gate(tree, table, in);
}

/// Signals of equal weight: triples, and up to two that are left over.
struct Terms {
  std::vector<Triple> triples;
  std::vector<int> lone;
};

/// The cell and row stages that all adder trees share, and where their signals arrive in the column stage.
class Stages {
 public:
  Stages(const Circuit& classes, const std::vector<Offset>& neighbours)
      : shown_(classes.outputs), neighbours_(neighbours) {
    bare_.cell = classes;
    bare_.cell.outputs.resize(classes.gates.size());
    std::iota(bare_.cell.outputs.begin(), bare_.cell.outputs.end(), classes.inputs);
    Circuit& row = bare_.row;
    row.inputs = 3 * (classes.inputs + static_cast<int>(classes.gates.size()));
    row.outputs.resize(row.inputs);
    std::iota(row.outputs.begin(), row.outputs.end(), 0);
    for (const int signal : shown_) {
      const auto at = [&](StencilCircuit::Column which) { return StencilCircuit::row_input(which, signal); };
      for (const std::uint8_t table : kSummaryGates)
        row.outputs.push_back(row.add(table, at(kWest), at(kCentre), at(kEast)));
    }
    bare_.column = {3 * bare_.carried(), {}, centre_signals(bare_)};
  }

  const StencilCircuit& bare() const { return bare_; }
  int shown() const { return static_cast<int>(shown_.size()); }
  bool is_moore() const { return neighbours_.size() == 8; }

  int tap(int shown, const Offset& offset) const {
    const int carried = StencilCircuit::row_input(StencilCircuit::Column(offset.x + 1), shown_[shown]);
    return bare_.column_input(StencilCircuit::Row(offset.y + 1), carried);
  }

  Triple down(int shown, Summary summary) const {
    const int carried = bare_.row.inputs + kSummaries * shown + summary;
    return {bare_.column_input(kAbove, carried), bare_.column_input(kMiddle, carried),
            bare_.column_input(kBelow, carried)};
  }

  Terms neighbour_terms(int shown) const {
    Terms terms;
    for (const Offset& offset : neighbours_) {
      terms.lone.push_back(tap(shown, offset));
      if (terms.lone.size() < 3) continue;
      terms.triples.push_back({terms.lone[0], terms.lone[1], terms.lone[2]});
      terms.lone.clear();
    }
    return terms;
  }

  /// In Moore's neighbourhood each row is summed once, centre included.
  Terms sum_terms(int shown) const {
    return is_moore() ? Terms{{down(shown, kOnes), down(shown, kTwos)}, {}} : neighbour_terms(shown);
  }
  Terms presence_terms(int shown) const {
    return is_moore() ? Terms{{down(shown, kPresent)}, {}} : neighbour_terms(shown);
  }

 private:
  std::vector<int> shown_;
  std::vector<Offset> neighbours_;
  StencilCircuit bare_;
};

/// Offers each triple through `offer_triple`, and the lone signals as they are.
template <class OfferTriple>
StencilCircuit with_terms(StencilCircuit tree, const Terms& terms, OfferTriple offer_triple) {
  for (const int signal : terms.lone) offer(tree, signal);
  for (const Triple& triple : terms.triples) offer_triple(tree, triple);
  return tree;
}

/// Every way to sum each triple, or to leave it as it is.
AdderTrees all_sums(const StencilCircuit& bare, const Terms& terms) {
  AdderTrees adder_trees{with_terms(bare, terms, [](StencilCircuit& /*tree*/, const Triple& /*triple*/) {})};
  for (const Triple& triple : terms.triples) {
    AdderTrees longer;
    for (const StencilCircuit& tree : adder_trees) {
      for (const auto& code : kSumCodes) offer_sum(longer.emplace_back(tree), triple, code);
      longer.push_back(tree);
      for (const int signal : triple) offer(longer.back(), signal);
    }
    adder_trees = std::move(longer);
  }
  return adder_trees;
}

/// For a rule that nearly only counts: the rows' sums, and the binary digits of the whole count.
StencilCircuit with_count(StencilCircuit tree, const Stages& stages) {
  const Terms terms = stages.sum_terms(0);
  for (const Triple& triple : terms.triples) {
    for (const int signal : triple) offer(tree, signal);
  }
  offer_gate(tree, Gate::kParity, terms.triples[0]);
  const int carry = offer_gate(tree, Gate::kMajority, terms.triples[0]);
  const int twos = offer_gate(tree, Gate::kParity, terms.triples[1]);
  const int fours = offer_gate(tree, Gate::kMajority, terms.triples[1]);
  offer_gate(tree, kA ^ kB, {carry, twos, twos});
  offer_gate(tree, (kA & kB) ^ kC, {carry, twos, fours});
  return tree;
}

/// For an isotropic rule: signals that no turn or reflection changes, and that tell all of Hensel's letters apart.
/// They give the shape of the four edges, that of the four corners, and how the two lie to each other.
StencilCircuit with_shapes(StencilCircuit tree, const Stages& stages) {
  constexpr std::uint8_t kSelect = (kA & kB) | (~kA & kC);
  const auto at = [&](int x, int y) { return stages.tap(0, {x, y}); };
  const auto gate = [&](std::uint8_t table, int a, int b, int c) { return tree.column.add(table, a, b, c); };
  const Triple one = stages.down(0, kSideOnes);
  const Triple two = stages.down(0, kSideTwos);

  const Triple edges{at(0, -1), at(0, 1), one[kMiddle]};
  const int carry = gate(Gate::kMajority, edges[0], edges[1], edges[2]);
  offer_gate(tree, Gate::kParity, edges);
  offer_gate(tree, kA | kB, {carry, two[kMiddle], carry});
  offer_gate(tree, kA & kB, {carry, two[kMiddle], carry});
  const int two_edges_meet = offer_gate(tree, (kA ^ kB) & kC, edges);

  const int odd_corners = offer_gate(tree, kA ^ kB, {one[kAbove], one[kBelow], one[kBelow]});
  offer_gate(tree, kAny, {gate(kA & kB, one[kAbove], one[kBelow], one[kBelow]), two[kAbove], two[kBelow]});
  offer_gate(tree, kA & kB, {two[kAbove], two[kBelow], two[kBelow]});
  const int two_corners_meet = offer_gate(tree, (kA ^ kB) & ~kC, {at(-1, -1), at(1, 1), odd_corners});

  // The corner between two edges that meet, and the edge between two corners that do.
  const int upper = gate(kSelect, at(-1, 0), at(-1, -1), at(1, -1));
  const int lower = gate(kSelect, at(-1, 0), at(-1, 1), at(1, 1));
  offer_gate(tree, kA & kB, {gate(kSelect, at(0, -1), upper, lower), two_edges_meet, two_edges_meet});
  const int beside = gate(kSelect, at(-1, -1), at(-1, 0), at(1, 0));
  const int upright = gate(kSelect, at(-1, -1), at(0, -1), at(0, 1));
  offer_gate(tree, kA & kB, {gate(kSelect, one[kAbove], beside, upright), two_corners_meet, two_corners_meet});

  // Whether an odd number of pairs of an edge and a corner touch.
  const int west = gate((kA ^ kB) & kC, at(-1, -1), at(-1, 1), at(-1, 0));
  const int east = gate((kA ^ kB) & kC, at(1, -1), at(1, 1), at(1, 0));
  const int north_west = gate((kA & kB) ^ kC, at(0, -1), one[kAbove], west);
  const int south_east = gate((kA & kB) ^ kC, at(0, 1), one[kBelow], east);
  offer_gate(tree, kA ^ kB, {north_west, south_east, south_east});
  return tree;
}

}  // namespace

AdderTrees counting_adder_trees(const Circuit& classes, const std::vector<Offset>& neighbours) {
  const Stages stages(classes, neighbours);
  const auto any = [](StencilCircuit& tree, const Triple& triple) { offer_gate(tree, kAny, triple); };
  const auto sum = [](StencilCircuit& tree, const Triple& triple) { offer_sum(tree, triple); };
  if (stages.shown() == 1) {
    AdderTrees adder_trees = all_sums(stages.bare(), stages.sum_terms(0));
    adder_trees.push_back(with_terms(stages.bare(), stages.presence_terms(0), any));
    return adder_trees;
  }
  AdderTrees adder_trees{stages.bare()};
  for (int shown = 0; shown < stages.shown(); ++shown) {
    AdderTrees longer;
    for (const StencilCircuit& tree : adder_trees) {
      longer.push_back(with_terms(tree, stages.presence_terms(shown), any));
      longer.push_back(with_terms(tree, stages.sum_terms(shown), sum));
    }
    adder_trees = std::move(longer);
  }
  return adder_trees;
}

AdderTrees general_adder_trees(const Circuit& classes, const std::vector<Offset>& neighbours) {
  const Stages stages(classes, neighbours);
  StencilCircuit plain = stages.bare();
  for (int shown = 0; shown < stages.shown(); ++shown) {
    for (const Offset& offset : neighbours) offer(plain, stages.tap(shown, offset));
  }
  if (stages.shown() != 1 || !stages.is_moore()) return {plain};

  return {plain, with_count(plain, stages), with_shapes(stages.bare(), stages)};
}

std::vector<int> centre_signals(const StencilCircuit& tree) {
  std::vector<int> signals(tree.cell_signals());
  for (int s = 0; s < tree.cell_signals(); ++s)
    signals[s] = tree.column_input(kMiddle, StencilCircuit::row_input(kCentre, s));
  return signals;
}

}  // namespace halocell
