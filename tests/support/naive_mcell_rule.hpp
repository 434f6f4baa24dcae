// Random rules of MCell's weighted and cyclic games, each with its string and a plain loop for its definition.
#pragma once

#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "tests/support/cell_array.hpp"

namespace halocell::test {

struct NaiveMcellRule {
  /// Gives the state at an offset from the cell.
  using Around = std::function<int(int dx, int dy)>;

  std::string name;
  int states = 2;
  std::function<int(const Around&)> next;

  /// `cells` is the whole grid, which is a torus or has dead edges.
  CellArray stepped(const CellArray& cells, bool wraps) const {
    const Point size = cells.box().size();
    CellArray later = cells;
    for_each_cell(cells.box(), [&](Index x, Index y) {
      const auto at = [&](int dx, int dy) {
        return wraps ? cells.at((x + dx + size[kX]) % size[kX], (y + dy + size[kY]) % size[kY])
                     : cells.at(x + dx, y + dy);
      };
      later.set(x, y, static_cast<State>(next(at)));
    });
    return later;
  }
};

inline std::vector<int> random_numbers(Index count, int low, int high, Dice& dice) {
  std::vector<int> numbers(count);
  for (int& number : numbers) number = static_cast<int>(dice.between(low, high));
  return numbers;
}

inline std::set<int> random_sums(int low, int high, Dice& dice) {
  const std::vector<int> sums = random_numbers(dice.between(3, 14), low, high, dice);
  return {sums.begin(), sums.end()};
}

inline int after_decay(int state, bool survives, bool is_born, int states) {
  if (state == 0) return is_born ? 1 : 0;
  return state == 1 && survives ? 1 : (state + 1) % states;
}

inline NaiveMcellRule random_weighted_life(int states, Dice& dice) {
  const std::vector<int> w = random_numbers(9, -3, 6, dice);
  std::set<int> survival = random_sums(1, 14, dice);
  if (dice.coin()) survival.insert(0);
  const std::set<int> birth = random_sums(1, 14, dice);
  return {fmt::format("NW{},NN{},NE{},WW{},ME{},EE{},SW{},SS{},SE{},HI{},RS{},RB{}", w[0], w[1], w[2], w[3], w[4], w[5],
                      w[6], w[7], w[8], states == 2 ? 0 : states, fmt::join(survival, ",RS"), fmt::join(birth, ",RB")),
          states, [=](const NaiveMcellRule::Around& at) {
            int total = 0;
            for (int i = 0; i < 9; ++i) total += at(i % 3 - 1, i / 3 - 1) == 1 ? w[i] : 0;
            total = std::max(total, 0);
            return after_decay(at(0, 0), survival.contains(total), birth.contains(total), states);
          }};
}

inline NaiveMcellRule random_weighted_generations(int states, Dice& dice) {
  const std::vector<int> of_state = random_numbers(states, -1, 3, dice);
  const std::vector<int> of_place = random_numbers(8, -1, 2, dice);
  const std::set<int> survival = random_sums(-4, 12, dice);
  const std::set<int> birth = random_sums(-4, 12, dice);
  return {fmt::format("WeightedGen,C{},SW{},PW{},RS{},RB{}", states, fmt::join(of_state, ";"), fmt::join(of_place, ";"),
                      fmt::join(survival, ";"), fmt::join(birth, ";")),
          states, [=](const NaiveMcellRule::Around& at) {
            int total = 0;
            for (int i = 0; i < 8; ++i) {
              const int place = i < 4 ? i : i + 1;
              total += of_place[i] * of_state[at(place % 3 - 1, place / 3 - 1)];
            }
            return after_decay(at(0, 0), survival.contains(total), birth.contains(total), states);
          }};
}

/// `shape` is M or N.
inline NaiveMcellRule naive_cyclic(int radius, int threshold, int states, char shape, bool is_excitable) {
  return {fmt::format("R{}/T{}/C{}/N{}{}", radius, threshold, states, shape, is_excitable ? "/GH" : ""), states,
          [=](const NaiveMcellRule::Around& at) {
            const int later = (at(0, 0) + 1) % states;
            int count = 0;
            for (int dy = -radius; dy <= radius; ++dy) {
              for (int dx = -radius; dx <= radius; ++dx)
                count += (shape == 'M' || std::abs(dx) + std::abs(dy) <= radius) && at(dx, dy) == later ? 1 : 0;
            }
            return count >= threshold || (is_excitable && at(0, 0) != 0) ? later : at(0, 0);
          }};
}

}  // namespace halocell::test
