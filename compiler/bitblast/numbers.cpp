#include "compiler/bitblast/numbers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

namespace halocell {
namespace {

using ir::Int;

int narrow(Int value) {
  if (value >> kMaxNumberBits != 0) throw ir::Obstacle{0, "works with a number of more than 24 bits"};
  return static_cast<int>(value);
}

Int size_of(Int value) { return value < 0 ? -value : value; }

Count complement(Count count) {
  for (Signal& bit : count.bits) bit = ~bit;
  count.most = (1 << count.bits.size()) - 1;
  return count;
}

void add_multiple(const Count& count, Int times, int width, std::vector<Count>& terms) {
  for (int shift = 0; shift < width; ++shift) {
    if ((times >> shift & 1) != 0) terms.push_back({count.bits, count.most, shift});
  }
}

/// Of the cells of one row, or with `y`, of each of the rows of a slice.
std::vector<Count> row_sums(const Count& count, const ir::Shape& cells) {
  std::map<int, std::vector<int>> rows;
  for (const Offset& cell : cells) rows[cell.y].push_back(cell.x);
  std::vector<Count> terms;
  for (const auto& [y, xs] : rows) {
    for (std::size_t first = 0, length = 1; first < xs.size(); first += length) {
      for (length = 1; first + length < xs.size() && xs[first + length] == xs[first + length - 1] + 1;) ++length;
      const int x = xs[first];
      if (length < 3) length = 1;
      const Count run = length == 3 ? sum({count.at({x}), count.at({x + 1}), count.at({x + 2})})
                                    : sum_along_row(count.at({x}), static_cast<int>(length));
      terms.push_back(run.at({0, y}));
    }
  }
  return terms;
}

/// Each slice's sum is made as the slice is first read, and then remembered.
Count sum_of_slices(const Count& count, const ir::Shape& shape, Streaming& streaming) {
  std::map<int, ir::Shape> slices;
  for (const Offset& cell : shape) slices[cell.z].push_back({cell.x, cell.y});
  const int ahead = slices.rbegin()->first;
  std::vector<Count> terms;
  for (const auto& [z, cells] : slices) {
    if (streaming.reach == 0 || streaming.dimensions < 3) {
      for (const Count& term : row_sums(count, cells)) terms.push_back(term.at({0, 0, z}));
      continue;
    }
    for (Count term : nearly_summed(row_sums(count.at({0, 0, ahead}), cells))) {
      for (int step = z; step < ahead; ++step) term = term.previous();
      terms.push_back(term);
    }
    streaming.lead = std::max(streaming.lead, ahead - z);
  }
  return sum(terms);
}

/// The columns of a shape, by the rows that each spans.
using Columns = std::map<std::pair<int, int>, ir::Shape>;

/// Each column's height either way, if Routine::kOutline can count it and straight-line code would be slow to compile.
std::vector<std::uint32_t> looped_outline(const Summand& summand, const Columns& columns, const Streaming& streaming) {
  constexpr int kLongestWritten = 48;  // In cells of the radius, times planes.
  if (!streaming.calls_routines || !streaming.outline.empty() || columns.size() <= 2 ||
      streaming.reach * summand.state_planes <= kLongestWritten) {
    return {};
  }
  std::map<int, int> heights;
  for (const auto& [rows, cells] : columns) {
    if (rows.first != 1 - rows.second) return {};
    for (const Offset& cell : cells) heights[cell.x] = -rows.first;
  }
  if (std::ssize(heights) != 2 * streaming.reach + 1) return {};
  const auto values = std::views::values(heights);
  return {values.begin(), values.end()};
}

/// Over the columns, the cell that enters plus the complement of the one that leaves.
std::vector<Count> written_outline(const Count& count, const Columns& columns) {
  const Count leaving = complement(count);
  std::vector<Count> terms;
  for (const auto& [rows, cells] : columns) {
    if (cells.size() > 2) {
      const Count change = sum({count.at({0, rows.second}), leaving.at({0, rows.first})});
      std::ranges::copy(row_sums(change, cells), std::back_inserter(terms));
      continue;
    }
    for (const Offset& cell : cells)
      terms.insert(terms.end(), {count.at({cell.x, rows.second}), leaving.at({cell.x, rows.first})});
  }
  return terms;
}

/// Those that enter or leave as the shape moves down by a row.
std::size_t outline_cells(const ir::Shape& shape) {
  std::size_t cells = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) cells += i > 0 && shape[i] == shape[i - 1] + Offset{0, 1} ? 0 : 2;
  return cells;
}

/// A step adds the cells that enter the shape and takes off those that leave. It starts among cells that are all 0.
Count running_sum(const Summand& summand, const ir::Shape& shape, Streaming& streaming) {
  const Count& count = summand.count;
  Columns columns;
  int constant = 0;
  for (std::size_t first = 0, last = 0; first < shape.size(); first = ++last) {
    while (last + 1 < shape.size() && shape[last + 1] == shape[last] + Offset{0, 1}) ++last;
    columns[{shape[first].y, shape[last].y + 1}].push_back({shape[first].x});
    streaming.lead = std::max(streaming.lead, streaming.reach + shape[last].y + 1);
    constant -= (1 << count.bits.size()) - 1;
  }
  RowBuilder& builder = *count.bits.front().builder;
  std::vector<Count> terms;
  if (const std::vector<std::uint32_t> heights = looped_outline(summand, columns, streaming); !heights.empty()) {
    streaming.outline = heights;
    terms = {{builder.call(Routine::kOutline, {}, bits_for(-2 * constant)), -2 * constant}};
  } else {
    terms = written_outline(count, columns);
  }
  Count total{{}, count.most * static_cast<int>(shape.size())};
  const int width = bits_for(total.most);
  for (int bit = 0; bit < width; ++bit) total.bits.push_back(builder.memory());
  terms.push_back(total);
  const Signals next = sum_modulo(terms, constant, width);
  for (int bit = 0; bit < width; ++bit) builder.remember(total.bits[bit], next[bit]);
  return {sum_modulo({total}, *summand.when_empty * static_cast<int>(shape.size()), width), total.most};
}

}  // namespace

Signal Number::truth() const { return in_binary(*this, 1).front(); }

Number constant_number(RowBuilder& builder, Int value) { return {{{builder.constant(false)}, 0}, value}; }

int width_of(const ir::Range& range) {
  return range.low >= 0 ? bits_for(narrow(range.high))
                        : 1 + static_cast<int>(std::bit_width(1U * narrow(std::max(range.high, -range.low - 1))));
}

Number from_binary(Signals bits, const ir::Range& range) {
  if (range.low >= 0) return {{std::move(bits), narrow(range.high)}};
  const Int half = Int{1} << (bits.size() - 1);
  bits.back() = ~bits.back();
  return {{std::move(bits), narrow(range.high + half)}, -half};
}

Signals in_binary(const Number& number, int width) {
  std::vector<Count> terms;
  add_multiple(number.code, number.scale, width, terms);
  if (terms.empty()) terms.push_back(constant_number(number.builder(), 0).code);
  return sum_modulo(terms, static_cast<int>(number.base & ((Int{1} << width) - 1)), width);
}

Number weighted_sum(const std::vector<Term>& terms, Int constant) {
  Number total{{{}, 0}, constant, 0};
  for (const auto& [number, weight] : terms) {
    total.base += weight * number.value_of(weight < 0 ? number.code.most : 0);
    for (Int other = number.code.most > 0 ? size_of(weight * number.scale) : 0; other != 0;)
      other = std::exchange(total.scale, other) % other;
  }
  if (total.scale == 0) return constant_number(terms.front().number.builder(), total.base);
  const auto times_of = [&](const Term& term) {
    return term.number.code.most > 0 ? size_of(term.weight * term.number.scale) / total.scale : 0;
  };
  for (const Term& term : terms) total.code.most = narrow(total.code.most + times_of(term) * term.number.code.most);

  const int width = bits_for(total.code.most);
  std::vector<Count> counts;
  Int surplus = 0;
  for (const Term& term : terms) {
    const Count code = term.weight < 0 ? complement(term.number.code) : term.number.code;
    surplus += times_of(term) * (code.most - term.number.code.most);
    add_multiple(code, times_of(term), width, counts);
  }
  total.code.bits = sum_modulo(counts, static_cast<int>(-surplus & ((1 << width) - 1)), width);
  return total;
}

Number product(const Number& a, const Number& b) {
  if (a.code.bits.size() > b.code.bits.size()) return product(b, a);
  std::vector<Term> terms{{{a.code}, a.scale * b.base}, {{b.code}, b.scale * a.base}};
  for (std::size_t place = 0; place < a.code.bits.size(); ++place) {
    terms.push_back({{b.code}, (a.scale * b.scale) << place});
    for (Signal& bit : terms.back().number.code.bits) bit = bit & a.code.bits[place];
  }
  return weighted_sum(terms, a.base * b.base);
}

Signal is_less(const Number& a, const Number& b) {
  // With a constant on the left, this takes no subtraction.
  if (a.code.most == 0 && b.code.most > 0) return ~is_less(b, constant_number(a.builder(), a.base + 1));
  const Number difference = weighted_sum({{a}, {b, -1}}, 0);
  const Int limit = (difference.scale - 1 - difference.base) / difference.scale;
  return limit > difference.code.most ? a.builder().constant(true)
                                      : ~at_least(difference.code.bits, static_cast<int>(std::max<Int>(limit, 0)));
}

Signal is_equal(const Number& a, const Number& b) {
  if (b.code.most == 0) {
    const Int code = (b.base - a.base) / a.scale;
    const bool occurs = code >= 0 && code <= a.code.most && a.value_of(static_cast<int>(code)) == b.base;
    return occurs ? equals(a.code.bits, static_cast<int>(code)) : a.builder().constant(false);
  }
  const Int low = std::min(a.base, b.base);
  const int width = bits_for(narrow(std::max(a.value_of(a.code.most), b.value_of(b.code.most)) - low));
  const Signals left = in_binary({a.code, a.base - low, a.scale}, width);
  const Signals right = in_binary({b.code, b.base - low, b.scale}, width);
  constexpr std::uint8_t kFirstAndOthersEqual = 0x90;
  Signal same = a.builder().constant(true);
  for (int bit = 0; bit < width; ++bit) same = gate(kFirstAndOthersEqual, same, left[bit], right[bit]);
  return same;
}

Number looked_up(const std::vector<Number>& keys, const ir::Range& range,
                 const std::function<Number(std::span<const Int>)>& entry) {
  constexpr double kMaxEntries = 1 << 17;
  double entries = 1;
  for (const Number& key : keys) entries *= key.code.most + 1;
  if (entries > kMaxEntries) throw ir::Obstacle{0, "divides, shifts or looks up by too many possible values"};
  const Int base = std::min<Int>(range.low, 0);
  const int most = narrow(range.high - base);
  std::vector<Int> values(keys.size());
  // The entries whose key has a code from `first` on that differs only in its lowest `bits`.
  const std::function<Signals(std::size_t, int, std::size_t)> among = [&](std::size_t key, int first,
                                                                          std::size_t bits) {
    if (bits == 0) {
      values[key] = keys[key].value_of(first);
      if (key + 1 < keys.size()) return among(key + 1, 0, keys[key + 1].code.bits.size());
      Number found = entry(values);
      found.base -= base;
      return in_binary(found, bits_for(most));
    }
    Signals chosen = among(key, first, bits - 1);
    const int middle = first + (1 << (bits - 1));
    const Signals upper = middle > keys[key].code.most ? chosen : among(key, middle, bits - 1);
    for (std::size_t i = 0; i < chosen.size(); ++i)
      chosen[i] = select(keys[key].code.bits[bits - 1], upper[i], chosen[i]);
    return chosen;
  };
  return {{among(0, 0, keys.front().code.bits.size()), most}, base};
}

Count sum_over(const Summand& summand, const ir::Shape& shape, Streaming& streaming) {
  const Count& count = summand.count;
  constexpr int kShortestRunning = 5;
  if (shape.size() == 1) return count.at(shape.front());
  narrow(Int{count.most} * std::ssize(shape));
  const auto [top, bottom] = std::ranges::minmax(shape, {}, &Offset::y);
  const bool is_tall = streaming.dimensions == 2 && bottom.y - top.y + 1 >= kShortestRunning && shape.size() > 12;
  // A running sum would read most of such cells twice.
  const bool is_scattered = 2 * outline_cells(shape) >= 3 * shape.size();
  const bool runs = is_tall && summand.when_empty && streaming.reach > 0 && !is_scattered;
  // Each takes a gate or two, so this is known long before they are all made.
  constexpr std::size_t kMaxSummedCells = 30'000;
  if (streaming.dimensions == 2 && std::min(outline_cells(shape), shape.size()) > kMaxSummedCells)
    throw ir::Obstacle{0, "needs too many gates"};
  return runs ? running_sum(summand, shape, streaming) : sum_of_slices(count, shape, streaming);
}

}  // namespace halocell
