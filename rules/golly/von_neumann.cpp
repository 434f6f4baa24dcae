// State 0 is the ground. 1 to 8 are sensitised: they collect the pulses that choose what is built. 9 to 24 are arrows,
// ordinary or special, which pass pulses on. 25 to 28 are confluent cells, which join and split them, and 29 to 31 the
// same while pulses cross in them.
#include "rules/golly/von_neumann.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "rules/golly/rule_file.hpp"

namespace halocell::rules {
namespace {

enum class Variant { kVonNeumann, kNobili, kHutton };

constexpr int kFirstArrow = 9;
constexpr int kConfluent = 25;
/// Plus 1 for a pulse along x, and 2 for one along y.
constexpr int kCrossing = 28;

/// Directions turn left from the east.
constexpr std::array<Offset, 4> kDirections{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};

struct Arrow {
  int direction = 0;
  bool is_excited = false;
  bool is_special = false;

  static std::optional<Arrow> of(int state) {
    const int code = state - kFirstArrow;
    if (code < 0 || state >= kConfluent) return std::nullopt;
    return Arrow{code % 4, (code & 4) != 0, (code & 8) != 0};
  }
  int state() const { return kFirstArrow + direction % 4 + (is_excited ? 4 : 0) + (is_special ? 8 : 0); }
};

/// A cell, and what matters to it among the neighbours that it has looked at. A set of axes has 1 for x and 2 for y.
struct Findings {
  int state = 0;
  /// Of the arrows that point at it: the axes of excited ordinary ones, and whether there is an idle ordinary one, or
  /// an excited special one.
  int ordinary_pulses = 0;
  bool has_idle_input = false;
  bool has_special_pulse = false;

  // For a cell that is being built: an excited arrow that points at it.
  int builder = 0;

  // For an arrow: what it points at, and the pulses that reach it from other sides.
  int ahead = 0;
  bool is_fed_by_its_kind = false;
  bool is_fed_by_confluent = false;

  // For a confluent cell: the axes of ordinary arrows that point at it, and of all arrows that do not. And how many
  // arrows do, and do not.
  int input_axes = 0;
  int output_axes = 0;
  int inputs = 0;
  int outputs = 0;

  friend auto operator<=>(const Findings&, const Findings&) = default;
};

/// A confluent cell holds two pulses: one that it gives out, and one for the next generation.
bool gives_pulse(int state, int axis) {
  return state > kCrossing ? ((state - kCrossing) & axis) != 0 : state >= kConfluent + 2;
}

Findings with_neighbour(Findings found, int side, int neighbour) {
  const int axis = 1 << side % 2;
  const std::optional<Arrow> arrow = Arrow::of(neighbour);
  const bool points_here = arrow && arrow->direction == (side ^ 2);
  const bool is_pulse = points_here && arrow->is_excited;
  const bool is_ordinary_input = points_here && !arrow->is_special;
  if (is_pulse && is_ordinary_input) found.ordinary_pulses |= found.state >= kConfluent ? axis : 1;
  found.has_idle_input |= is_ordinary_input && !is_pulse;
  found.has_special_pulse |= is_pulse && !is_ordinary_input;

  if (const std::optional<Arrow> own = Arrow::of(found.state); own && own->direction == side) {
    const bool is_told_apart = neighbour < kFirstArrow || (arrow && arrow->is_special && !arrow->is_excited);
    found.ahead = !is_told_apart ? kConfluent : arrow ? Arrow{.is_special = true}.state() : neighbour;
  } else if (own) {
    found.is_fed_by_its_kind |= is_pulse && arrow->is_special == own->is_special;
    found.is_fed_by_confluent |= gives_pulse(neighbour, axis);
  } else if (found.state < kFirstArrow) {
    // Of several, the western one counts, and then the southern, eastern and northern: the lowest direction.
    const std::optional<Arrow> other = Arrow::of(found.builder);
    if (is_pulse && (!other || arrow->direction < other->direction)) found.builder = neighbour;
  } else if (arrow) {
    if (is_ordinary_input) found.input_axes |= axis;
    if (!points_here) found.output_axes |= axis;
    ++(points_here ? found.inputs : found.outputs);
  }
  return found;
}

int crossing_state(const Findings& found) {
  return found.ordinary_pulses == 0 ? kConfluent : kCrossing + found.ordinary_pulses;
}

int next_of_confluent(Variant variant, const Findings& found) {
  if (found.has_special_pulse) return 0;
  const bool was_crossing = found.state > kCrossing;
  const bool crosses = variant == Variant::kHutton
                           ? was_crossing || (found.state == kConfluent && found.inputs == 2 && found.outputs == 2)
                           : variant == Variant::kNobili && found.input_axes == 3 && found.output_axes == 3;
  if (crosses) return crossing_state(found);
  const int pulses = was_crossing ? 0 : found.state - kConfluent;
  const bool takes_pulse = found.ordinary_pulses != 0 && !found.has_idle_input;
  // Nobili's keeps its pulses while it has no way out.
  if (variant == Variant::kNobili && !takes_pulse && found.outputs == 0) return kConfluent + pulses;
  return kConfluent + 2 * (pulses % 2) + (takes_pulse ? 1 : 0);
}

/// A sensitised state is the binary number of its pulses so far. These are what 1001 to 10001 make.
int next_of_sensitised(const Findings& found) {
  constexpr std::array kBuilt{11, 12, 17, 18, 19, 20, kConfluent, 9, 10};
  const int code = 2 * found.state + (found.ordinary_pulses != 0 || found.has_special_pulse ? 1 : 0);
  return code < kFirstArrow ? code : kBuilt.at(code - kFirstArrow);
}

/// Hutton's has the same codes, but in ordinary pulses only, and as seen from an arrow that points east.
int huttons_next_of_sensitised(const Findings& found) {
  const std::optional<Arrow> builder = Arrow::of(found.builder);
  const bool has_pulse = found.ordinary_pulses != 0;
  if (found.state == 0 && !has_pulse && builder) return Arrow{builder->direction}.state();
  const int built = next_of_sensitised({.state = found.state, .ordinary_pulses = found.ordinary_pulses});
  std::optional<Arrow> arrow = Arrow::of(built);
  if (!arrow) return built;
  // No machine builds without a builder, or with two. Such cells become what they do in Golly.
  constexpr std::array kWithoutBuilder{7, 17, 15, 8};
  if (!builder) return kWithoutBuilder.at(found.state - 5);
  if (found.state == 5 && has_pulse && builder->is_special) return kConfluent + builder->direction;
  arrow->direction += builder->direction;
  return arrow->state();
}

int next_of_arrow(Arrow arrow, const Findings& found) {
  if (arrow.is_special ? found.ordinary_pulses != 0 : found.has_special_pulse) return 0;
  arrow.is_excited = found.is_fed_by_its_kind || found.is_fed_by_confluent;
  return arrow.state();
}

/// Hutton's ordinary arrow withdraws from what it has built. While it builds, it shows a gap between pulses by being
/// special and excited.
int huttons_next_of_ordinary(Arrow arrow, const Findings& found) {
  if (found.has_special_pulse) return 0;
  const bool is_fed = found.is_fed_by_its_kind || found.is_fed_by_confluent;
  if (found.ahead == 7 && arrow.is_excited) return is_fed ? 1 : 0;
  const bool finishes_ordinary = found.ahead == 8 || found.ahead == (arrow.is_excited ? 4 : 5);
  if (is_fed && (finishes_ordinary || Arrow::of(found.ahead))) return 0;
  if (!is_fed && arrow.is_excited && found.ahead <= 3) return Arrow{arrow.direction, true, true}.state();
  return next_of_arrow(arrow, found);
}

int huttons_next_of_special(Arrow arrow, const Findings& found) {
  if (!arrow.is_excited || found.ahead >= kFirstArrow) return next_of_arrow(arrow, found);
  if (found.ahead == 0) return Arrow{arrow.direction, found.is_fed_by_its_kind, true}.state();
  const bool has_pulse = found.ordinary_pulses != 0;
  if (!has_pulse && !found.has_idle_input) return next_of_arrow(arrow, found);
  // It is the end of an ordinary wire that builds.
  if (found.ahead <= 4) return Arrow{arrow.direction, true, !has_pulse}.state();
  return has_pulse ? 0 : Arrow{arrow.direction}.state();
}

int next_from(Variant variant, const Findings& found) {
  if (found.state >= kConfluent) return next_of_confluent(variant, found);
  const std::optional<Arrow> arrow = Arrow::of(found.state);
  if (variant != Variant::kHutton) return arrow ? next_of_arrow(*arrow, found) : next_of_sensitised(found);
  if (!arrow) return huttons_next_of_sensitised(found);
  return arrow->is_special ? huttons_next_of_special(*arrow, found) : huttons_next_of_ordinary(*arrow, found);
}

/// The tree asks for the cell and then for each neighbour, and has a node for each different set of findings.
class FindingsTree {
 public:
  FindingsTree(Variant variant, int states) : variant_(variant), tree_{states, {Offset{}}, {}} {
    tree_.cells.insert(tree_.cells.end(), kDirections.begin(), kDirections.end());
    add_node([&](int state) { return node_for({.state = state}, 0); });
  }

  const RuleTree& tree() const { return tree_; }

 private:
  template <class Child>
  std::uint32_t add_node(const Child& child) {
    std::vector<std::uint32_t> children(tree_.states);
    for (int state = 0; state < tree_.states; ++state) children[state] = child(state);
    tree_.children.insert(tree_.children.end(), children.begin(), children.end());
    return static_cast<std::uint32_t>(tree_.nodes() - 1);
  }

  std::uint32_t node_for(const Findings& found, int side) {
    if (side == std::ssize(kDirections)) return next_from(variant_, found);
    if (const auto known = nodes_[side].find(found); known != nodes_[side].end()) return known->second;
    const std::uint32_t node =
        add_node([&](int state) { return node_for(with_neighbour(found, side, state), side + 1); });
    return nodes_[side][found] = node;
  }

  Variant variant_;
  RuleTree tree_;
  std::array<std::map<Findings, std::uint32_t>, kDirections.size()> nodes_;
};

Colour colour_of_part(int state) {
  if (const std::optional<Arrow> arrow = Arrow::of(state)) {
    if (arrow->is_special) return arrow->is_excited ? Colour{240, 120, 250} : Colour{200, 50, 50};
    return arrow->is_excited ? Colour{60, 230, 60} : Colour{80, 90, 220};
  }
  if (state >= kConfluent) return state == kConfluent ? Colour{230, 130, 20} : Colour{250, 240, 120};
  return state == 0 ? Colour{} : Colour{200, 200, 200};
}

}  // namespace

RulePointer von_neumann_rule(std::string_view name) {
  constexpr std::array<std::string_view, 3> kVariantNames{"JvN29", "Nobili32", "Hutton32"};
  const auto* found = std::ranges::find(kVariantNames, name);
  if (found == kVariantNames.end()) return nullptr;
  const auto variant = static_cast<Variant>(found - kVariantNames.begin());
  const int states = variant == Variant::kVonNeumann ? 29 : 32;
  std::vector<Colour> colours(states);
  for (int state = 0; state < states; ++state) colours[state] = colour_of_part(state);
  return make_tree_rule({std::string(name), states, "", colours, {}}, FindingsTree(variant, states).tree());
}

}  // namespace halocell::rules
