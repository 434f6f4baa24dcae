#include "rules/strings/running_sums.hpp"

#include <cstdlib>

#include "compiler/bitblast/row_arithmetic.hpp"

namespace halocell {
namespace {

/// Past this radius times planes, a diamond's or circle's outline is a loop: straight-line code would be slow to
/// compile.
constexpr int kLongestWrittenOutline = 48;

/// These two give, over the outline's columns, the cell that enters plus 1 less the cell that leaves.
std::vector<Count> written_outline(const LargerThanLife& rule, Signal alive) {
  std::vector<Count> terms;
  for (int x = -rule.reach(); x <= rule.reach();) {
    const int height = rule.half_width(std::abs(x));
    int length = 1;
    while (x + length <= rule.reach() && rule.half_width(std::abs(x + length)) == height) ++length;
    if (length > 2) {
      const Count change = sum({count_of(alive.at({0, height + 1})), count_of(~alive.at({0, -height}))});
      terms.push_back(sum_along_row(change, length).at({x}));
      x += length;
    } else {
      terms.push_back(count_of(alive.at({x, height + 1})));
      terms.push_back(count_of(~alive.at({x, -height})));
      ++x;
    }
  }
  return terms;
}

std::vector<Count> looped_outline(const LargerThanLife& rule, RowBuilder& builder, std::vector<std::uint32_t>& table) {
  for (int x = -rule.reach(); x <= rule.reach(); ++x) table.push_back(rule.half_width(std::abs(x)));
  const int most = 2 * static_cast<int>(table.size());
  return {{builder.call(Routine::kOutline, {}, bits_for(most)), most}};
}

Signal within(const Signals& count, const LargerThanLife::Interval& interval, int added) {
  return at_least(count, interval.least + added) & ~at_least(count, interval.most + added + 1);
}

Signals next_state(const LargerThanLife& rule, const Signals& state, const Signals& count) {
  const LargerThanLife::Definition& definition = rule.definition();
  const Signal alive = equals(state, 1);
  const Signal survives = within(count, definition.survival, definition.counts_itself ? 0 : 1);
  const Signal born = within(count, definition.birth, 0);
  if (rule.states() == 2) return {select(alive, survives, born)};
  const Signal advances = select(alive, ~survives, born | ~equals(state, 0));
  const Signal wraps = equals(state, rule.states() - 1);
  Signals next = sum_modulo({Count{state}, count_of(advances)}, 0, rule.planes());
  for (int plane = 0; plane < rule.planes(); ++plane) {
    if ((rule.states() >> plane & 1) != 0) next[plane] = next[plane] & ~wraps;
  }
  return next;
}

}  // namespace

RowProgram running_sums(const LargerThanLife& rule) {
  RowBuilder builder;
  const Signals state = builder.planes(rule.planes());
  const int side = 2 * rule.reach() + 1;
  std::vector<std::uint32_t> table;
  std::vector<Count> terms = rule.definition().shape == 'M' || rule.reach() * rule.planes() <= kLongestWrittenOutline
                                 ? written_outline(rule, equals(state, 1))
                                 : looped_outline(rule, builder, table);
  Signals count(bits_for(rule.area()));
  for (Signal& bit : count) bit = builder.memory();
  terms.push_back({count, rule.area()});
  const Signals count_below = sum_modulo(terms, -side, static_cast<int>(count.size()));
  for (std::size_t bit = 0; bit < count.size(); ++bit) builder.remember(count[bit], count_below[bit]);
  return builder.finish(next_state(rule, state, count), side, table);
}

}  // namespace halocell
