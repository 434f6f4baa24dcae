#include "compiler/bitblast/row_arithmetic.hpp"

#include <bit>
#include <deque>

#include "compiler/logic/circuit.hpp"

namespace halocell {
namespace {

/// Leaves at most two bits in the column, and gives the carries.
std::deque<Signal> take_full_adders(std::deque<Signal>& column) {
  std::deque<Signal> carries;
  for (; column.size() > 2; column.erase(column.begin(), column.begin() + 3)) {
    carries.push_back(gate(Gate::kMajority, column[0], column[1], column[2]));
    column.push_back(gate(Gate::kParity, column[0], column[1], column[2]));
  }
  return carries;
}

}  // namespace

int bits_for(int most) { return static_cast<int>(std::bit_width(static_cast<unsigned>(most | 1))); }

Signals sum_modulo(const std::vector<Count>& terms, int constant, int width) {
  RowBuilder& builder = *terms.front().bits.front().builder;
  Signals result;
  std::deque<Signal> column;
  for (int place = 0; place < width; ++place) {
    if ((constant >> place & 1) != 0) column.push_front(builder.constant(true));
    for (const Count& term : terms) {
      if (place >= term.shift && place - term.shift < std::ssize(term.bits))
        column.push_front(term.bits[place - term.shift]);
    }
    // Adders take three bits for one, so an even column needs a half adder.
    if (column.size() % 2 == 0) column.push_front(builder.constant(false));
    const std::deque<Signal> carries = take_full_adders(column);
    result.push_back(column.front());
    column = carries;
  }
  return result;
}

Count sum(const std::vector<Count>& terms) {
  int most = 0;
  for (const Count& term : terms) most += term.most;
  return {sum_modulo(terms, 0, bits_for(most)), most};
}

std::vector<Count> nearly_summed(const std::vector<Count>& terms) {
  const Count whole = sum(terms);
  std::vector<Count> bits;
  std::deque<Signal> column;
  for (int place = 0; place < std::ssize(whole.bits); ++place) {
    for (const Count& term : terms) {
      if (place < std::ssize(term.bits)) column.push_front(term.bits[place]);
    }
    std::deque<Signal> carries = take_full_adders(column);
    for (const Signal bit : column) bits.push_back({{bit}, bits.empty() ? whole.most : 0, place});
    column = std::move(carries);
  }
  return bits.size() <= whole.bits.size() ? bits : std::vector{whole};
}

Count sum_along_row(const Count& count, int length) {
  if (length == 1) return count;
  // A shift by whole words is free, so a long row is first folded onto one word.
  constexpr int kWord = 32;
  if (length >= 2 * kWord) {
    std::vector<Count> words;
    for (int x = 0; x + kWord <= length; x += kWord) words.push_back(count.at({x}));
    Count folded = sum_along_row(sum(words), kWord);
    if (length % kWord == 0) return folded;
    return sum({folded, sum_along_row(count, length % kWord).at({length / kWord * kWord})});
  }
  const Count half = sum_along_row(count, length / 2);
  std::vector<Count> terms{half, half.at({length / 2})};
  if (length % 2 != 0) terms.push_back(count.at({length - 1}));
  return sum(terms);
}

Signal at_least(const Signals& number, int limit) {
  Signal holds = number.front().builder->constant(true);
  if (limit <= 0) return holds;
  if (limit >> number.size() != 0) return ~holds;
  for (std::size_t place = 0; place < number.size(); ++place) {
    holds = (limit >> place & 1) != 0 ? number[place] & holds : number[place] | holds;
  }
  return holds;
}

Signal equals(const Signals& number, int value) {
  Signal holds = number.front().builder->constant(value >> number.size() == 0);
  for (std::size_t place = 0; place < number.size(); ++place) {
    holds = holds & ((value >> place & 1) != 0 ? number[place] : ~number[place]);
  }
  return holds;
}

}  // namespace halocell
