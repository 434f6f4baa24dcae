// What the states of History, Super and Investigator rules do. docs/rules.md says it in words.
#include "rules/strings/overlays.hpp"

#include <initializer_list>

namespace halocell::rules {
namespace {

using ir::Expression;

constexpr StateMask mask_of(std::initializer_list<int> states) {
  StateMask mask = 0;
  for (const int state : states) mask |= 1U << state;
  return mask;
}

constexpr bool has_state(StateMask mask, int state) { return (mask >> state & 1) != 0; }

Expression is_in(Expression state, StateMask mask) {
  return table(state, [&](int each) { return has_state(mask, each) ? 1 : 0; });
}

// In History and Super, odd states are alive.
constexpr StateMask kOddStates = 0xAAAAAAAA;
constexpr int kWallState = 6;
/// In Super, live states from this one on leave no trail, and dead ones are labels.
constexpr int kFirstTraceless = 13;

/// Of a live cell that dies, and the same state for a dead one.
int after_death(int state) {
  if (state % 2 == 0) return state;
  return state >= kFirstTraceless ? 0 : state == 5 ? 4 : state + 1;
}

/// Of a dead cell that is born, and the same state for a live one. Marks are kept, and a wall stays a wall.
int after_birth(int state) {
  if (state % 2 != 0 || state == kWallState) return state;
  return state == 4 || state == 8 ? state - 1 : 1;
}

Expression history_update(OverlayInputs& inputs) {
  const Expression state = inputs.state();
  const Expression lives = inputs.lives(kOddStates);
  const Expression is_killed = inputs.sees(mask_of({kWallState})) & is_in(state, kOddStates);
  const Expression if_dead = table(state, after_death);
  return select(is_killed, if_dead, select(lives, table(state, after_birth), if_dead));
}

/// The state of a newborn cell without a mark, from the live states around it.
Expression inherited_state(OverlayInputs& inputs) {
  const Expression plain = inputs.sees(mask_of({1, 5}));
  const Expression marked = inputs.sees(mask_of({3}));
  const Expression fence = inputs.sees(mask_of({7}));
  const Expression second = inputs.sees(mask_of({9}));
  const Expression third = inputs.sees(mask_of({11}));

  // Whether there are traceless parents, whether they differ, and their state if not.
  Expression any = inputs.sees(mask_of({kFirstTraceless}));
  Expression differ = any & 0;
  Expression common = select(any, kFirstTraceless, 0);
  for (int state = kFirstTraceless + 2; state < 26; state += 2) {
    const Expression here = inputs.sees(mask_of({state}));
    differ = differ | (any & here);
    any = any | here;
    common = select(here, state, common);
  }

  const Expression with_trail = select(plain | marked | any | (second & third), 1, select(second, 9, 11));
  const Expression in_doubt = select(marked, 1, kFirstTraceless);
  const Expression agree = any & ((differ | fence) ^ 1);
  const Expression without_trail = select(agree, common, select(any | fence, in_doubt, 1));
  return select(second | third, with_trail, select(plain, 1, without_trail));
}

/// The next state of a cell that is not alive in the next generation.
Expression super_when_dead(OverlayInputs& inputs) {
  const Expression state = inputs.state();
  const Expression is_touched = inputs.sees(kOddStates | mask_of({14}));
  const Expression sees_18 = inputs.sees(mask_of({18}));
  const Expression sees_20 = inputs.sees(mask_of({20}));
  const Expression sees_22 = inputs.sees(mask_of({22}));
  Expression next = table(state, [](int each) { return each == 14 ? 0 : after_death(each); });
  const auto turn = [&](int from, Expression when, int to) { next = select(is(state, from) & when, to, next); };
  turn(16, is_touched, 14);
  turn(18, sees_22, 22);
  turn(20, sees_18, 18);
  turn(22, sees_20, 20);
  turn(24, is_touched | sees_18, 18);
  return next;
}

Expression super_update(OverlayInputs& inputs) {
  // A wall kills live cells, and wipes out these.
  constexpr StateMask kWiped = mask_of({7, 8}) | ~StateMask{0} << kFirstTraceless;
  constexpr StateMask kInheriting = ~kOddStates & ~mask_of({4, kWallState, 8});
  const Expression state = inputs.state();
  const Expression lives = inputs.lives(kOddStates);
  const Expression is_hit = inputs.sees(mask_of({kWallState})) & is_in(state, kOddStates | kWiped);
  const Expression if_hit = table(state, [](int each) { return has_state(kWiped, each) ? 0 : after_death(each); });
  const Expression if_alive = table(state, after_birth);
  const Expression if_dead = super_when_dead(inputs);
  const Expression own = select(is_hit, if_hit, select(lives, if_alive, if_dead));
  const Expression inherited = inherited_state(inputs);
  const Expression is_born = lives & (is_hit ^ 1);
  return select(is_born & is_in(state, kInheriting), inherited, own);
}

Expression investigator_update(OverlayInputs& inputs) {
  constexpr StateMask kCounted = mask_of({1, 2, 4, 6, 8, 10, 12, 15, 16});
  const Expression state = inputs.state();
  const Expression is_born = inputs.lives(kCounted | mask_of({17, 19}));
  const Expression survives = inputs.lives(kCounted | mask_of({18, 20}));
  const Expression is_killed = inputs.sees(mask_of({2, 3, 6, 7, 14, 16}));
  const Expression is_hatched = inputs.sees(mask_of({8, 9, 12, 13, 14}));
  const Expression has_catalyst = inputs.sees(mask_of({15, 16}));
  const Expression may_be_born = inputs.sees(mask_of({1})) | (has_catalyst ^ 1);
  const Expression if_empty = is_hatched | (is_born & may_be_born);
  const Expression if_alive = survives & (is_killed ^ 1);
  // The others never change, or alternate in pairs.
  const Expression otherwise = table(state, [](int each) {
    constexpr StateMask kFirstOfPair = mask_of({6, 10, 12, 19});
    return has_state(kFirstOfPair, each) ? each + 1 : has_state(kFirstOfPair << 1, each) ? each - 1 : each;
  });
  const Expression ordinary = select(is(state, 0), if_empty, if_alive);
  return select(state <= 1, ordinary, otherwise);
}

/// Each pair of states has a hue, which is bright in the one and dim in the other.
std::vector<Colour> paired_colours(std::vector<Colour> first, int states, int bright_parity) {
  constexpr std::array<Colour, 10> kHues{{{255, 110, 190},
                                          {70, 180, 255},
                                          {60, 230, 200},
                                          {250, 250, 250},
                                          {250, 140, 120},
                                          {255, 170, 30},
                                          {150, 150, 255},
                                          {200, 250, 120},
                                          {190, 110, 250},
                                          {240, 40, 120}}};
  for (std::size_t i = 0; std::ssize(first) < states; ++i) {
    Colour colour = kHues.at(i / 2);
    if (std::ssize(first) % 2 != bright_parity) {
      for (std::uint8_t& part : colour) part /= 3;
    }
    first.push_back(colour);
  }
  return first;
}

std::vector<Colour> history_colours() {
  return {{0, 0, 0}, {40, 240, 40}, {20, 30, 140}, {230, 250, 230}, {230, 30, 30}, {250, 240, 40}, {110, 110, 110}};
}

}  // namespace

OverlayRule::Kind history_overlay() { return {7, history_update, history_colours()}; }

OverlayRule::Kind super_overlay() { return {26, super_update, paired_colours(history_colours(), 26, 1)}; }

OverlayRule::Kind investigator_overlay() {
  return {21, investigator_update, paired_colours({{0, 0, 0}, {40, 240, 40}}, 21, 0)};
}

}  // namespace halocell::rules
