#include "rules/strings/larger_than_life.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/bitblast/row_arithmetic.hpp"
#include "compiler/bitblast/row_program.hpp"
#include "compiler/ir/lowering.hpp"

namespace halocell::rules {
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

using Definition = LargerThanLife::Definition;

bool within(char shape, int radius, int x, int y) {
  if (shape == 'N') return x + y <= radius;
  return shape == 'M' || x * x + y * y <= radius * radius + radius;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The text with a # for each number, and the numbers.
struct Form {
  std::string form;
  std::vector<int> numbers;
};

Form form_of(std::string_view text) {
  constexpr int kPastEveryLimit = 100'000'000;
  Form found;
  char before = 0;
  for (const char c : lower_case(text)) {
    if (is_digit(c)) {
      if (!is_digit(before)) {
        found.form += '#';
        found.numbers.push_back(0);
      }
      found.numbers.back() = std::min(10 * found.numbers.back() + (c - '0'), kPastEveryLimit);
    } else if (c != ' ' && c != '\t') {
      found.form += c == '#' ? '?' : c;  // A # of the user's has no number behind it.
    }
    before = c;
  }
  return found;
}

void require(bool holds, std::string_view text, std::string_view what) {
  if (!holds) throw InputError("rule {}: {}", in_quotes(text), what);
}

std::optional<Definition> definition_of(std::string_view text) {
  const auto [form, n] = form_of(text);
  if (form == "#,#,#,#,#") return Definition{n[0], 2, true, {n[3], n[4]}, {n[1], n[2]}, 'M'};
  if (!form.starts_with("r#,")) return std::nullopt;
  constexpr std::string_view kForm = "r#,c#,m#,s#..#,b#..#,n";
  require(form.starts_with(kForm), text, "Larger than Life is written like R5,C0,M1,S34..58,B34..45,NM");
  const std::string shape = form.substr(kForm.size());
  require(shape == "m" || shape == "n" || shape == "c", text,
          "the neighbourhood must be NM (Moore), NN (von Neumann) or NC (circular)");
  require(n[2] <= 1, text, "M must be 0 or 1");
  return Definition{n[0],         std::max(n[1], 2), n[2] == 1,
                    {n[3], n[4]}, {n[5], n[6]},      static_cast<char>(shape[0] - 'a' + 'A')};
}

}  // namespace

LargerThanLife::LargerThanLife(const Definition& definition) : definition_(definition) {
  int width = definition.radius;
  for (int distance = 0; distance <= definition.radius; ++distance) {
    while (!within(definition.shape, definition.radius, width, distance)) --width;
    half_widths_.push_back(width);
  }
}

std::string LargerThanLife::name() const {
  const Definition& d = definition_;
  return fmt::format("R{},C{},M{},S{}..{},B{}..{},N{}", d.radius, d.states > 2 ? d.states : 0, d.counts_itself ? 1 : 0,
                     d.survival.least, d.survival.most, d.birth.least, d.birth.most, d.shape);
}

int LargerThanLife::area() const {
  int cells = 0;
  for (int y = -reach(); y <= reach(); ++y) cells += 2 * half_width(std::abs(y)) + 1;
  return cells;
}

State LargerThanLife::next(const Neighbourhood& cells) const {
  const State state = cells(0, 0);
  int count = state == 1 && !definition_.counts_itself ? -1 : 0;
  for (int y = -reach(); state <= 1 && y <= reach(); ++y) {
    const int width = half_width(std::abs(y));
    for (int x = -width; x <= width; ++x) count += cells(x, y) == 1 ? 1 : 0;
  }
  const Interval& interval = state == 0 ? definition_.birth : definition_.survival;
  if (state <= 1 && count >= interval.least && count <= interval.most) return 1;
  return state == 0 ? 0 : static_cast<State>((state + 1) % states());
}

Lowering LargerThanLife::lower() const { return {running_sums(*this), "running sums"}; }

std::optional<LargerThanLife> parse_larger_than_life(std::string_view text) {
  const std::optional<Definition> definition = definition_of(text);
  if (!definition) return std::nullopt;
  require(definition->radius >= 1 && definition->radius <= LargerThanLife::kLongestRadius, text,
          "the radius must be from 1 to 500");
  require(definition->states <= 256, text, "there can be at most 256 states");
  LargerThanLife rule(*definition);
  for (const LargerThanLife::Interval& interval : {definition->survival, definition->birth}) {
    require(interval.least <= interval.most, text, "an interval must start with its lower end");
    require(interval.most <= rule.area(), text, fmt::format("a count can be at most {}", rule.area()));
  }
  return rule;
}

}  // namespace halocell::rules
