// The lists of a B/S rule string: counts of live neighbours, each narrowed or not by Hensel's letters, as in 2-a34q.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/strings/life_like.hpp"

namespace halocell::rules {
namespace {

struct Shape {
  char letter;
  unsigned pattern;
};

/// One pattern for each letter, up to four neighbours. With more, the letter is that of the dead neighbours.
constexpr std::array<Shape, 31> kShapes{{
    {'c', 0b100'000'000}, {'e', 0b010'000'000}, {'a', 0b110'000'000}, {'c', 0b101'000'000}, {'e', 0b010'100'000},
    {'i', 0b010'000'010}, {'k', 0b100'001'000}, {'n', 0b100'000'001}, {'a', 0b110'100'000}, {'c', 0b101'000'100},
    {'e', 0b010'101'000}, {'i', 0b111'000'000}, {'j', 0b011'100'000}, {'k', 0b010'100'001}, {'n', 0b101'100'000},
    {'q', 0b110'000'001}, {'r', 0b110'000'010}, {'y', 0b101'000'010}, {'a', 0b111'100'000}, {'c', 0b101'000'101},
    {'e', 0b010'101'010}, {'i', 0b101'101'000}, {'j', 0b011'100'010}, {'k', 0b011'100'001}, {'n', 0b111'000'001},
    {'q', 0b110'100'001}, {'r', 0b110'101'000}, {'t', 0b111'000'010}, {'w', 0b011'100'100}, {'y', 0b101'000'110},
    {'z', 0b110'000'011},
}};

unsigned mirrored(unsigned p) { return (p & 0b100'100'100) >> 2 | (p & 0b010'010'010) | (p & 0b001'001'001) << 2; }

unsigned transposed(unsigned p) {
  return (p & 0b100'010'001) | (p & 0b010'001'000) >> 2 | (p & 0b000'100'010) << 2 | (p & 0b001'000'000) >> 4 |
         (p & 0b000'000'100) << 4;
}

/// As for a benzene ring. Two to four neighbours are ortho if they lie in a row, and para if a turn by a half or a
/// third leaves them as they are. The rest are meta.
char hexagonal_letter_of(unsigned pattern) {
  unsigned ring = 0;
  for (const int bit : {8, 7, 3, 0, 1, 5}) ring = 2 * ring + (pattern >> bit & 1);
  if (std::popcount(ring) < 2 || std::popcount(ring) > 4) return 0;
  const auto turned = [&](int sixths) { return (ring << sixths | ring >> (6 - sixths)) & 0b111'111; };
  if (std::popcount(ring ^ turned(1)) == 2) return 'o';
  return ring == turned(2) || ring == turned(3) ? 'p' : 'm';
}

/// 0 where a count has no letters.
char letter_of(unsigned pattern, Neighbours neighbours) {
  if (neighbours == Neighbours::kHexagonal) return hexagonal_letter_of(pattern);
  if (neighbours != Neighbours::kMoore) return 0;
  pattern &= ~kCentreBit;
  if (std::popcount(pattern) > 4) pattern ^= neighbour_bits(neighbours);
  for (int image = 0; image < 8; ++image) {
    const auto* shape = std::ranges::find(kShapes, pattern, &Shape::pattern);
    if (shape != kShapes.end()) return shape->letter;
    pattern = image % 2 == 0 ? mirrored(pattern) : transposed(pattern);
  }
  return 0;
}

/// The patterns of one count.
struct ListedCount {
  MooreTable all;
  std::array<MooreTable, kHenselLetters.size()> by_letter;

  /// Those of its letters whose patterns are in `table`.
  std::string letters_in(const MooreTable& table) const {
    std::string letters;
    for (std::size_t i = 0; i < by_letter.size(); ++i) {
      if ((by_letter[i] & table).any()) letters += kHenselLetters[i];
    }
    return letters;
  }
};

std::vector<ListedCount> counts_of(Neighbours neighbours) {
  const unsigned bits = neighbour_bits(neighbours);
  std::vector<ListedCount> counts(std::popcount(bits) + 1);
  for (unsigned pattern = 0; pattern < MooreTable().size(); ++pattern) {
    ListedCount& count = counts[std::popcount(pattern & bits)];
    count.all.set(pattern);
    if (const char letter = letter_of(pattern, neighbours)) count.by_letter[kHenselLetters.find(letter)].set(pattern);
  }
  return counts;
}

/// `term` is a digit, then a minus sign or not, then any letters.
MooreTable read_term(std::string_view term, const ListedCount& count, std::string_view rule) {
  const bool minus = term.substr(1).starts_with('-');
  const std::string_view letters = term.substr(minus ? 2 : 1);
  MooreTable named;
  for (const char letter : letters) {
    if (letter == '-') throw InputError("rule {} has a minus sign that does not follow a digit", in_quotes(rule));
    const std::size_t place = kHenselLetters.find(letter);
    if (place == std::string_view::npos || count.by_letter[place].none()) {
      const std::string known = count.letters_in(count.all);
      throw InputError("rule {} has {}{}, but {} takes {}", in_quotes(rule), term[0], letter, term[0],
                       known.empty() ? "no letters" : "only the letters " + known);
    }
    named |= count.by_letter[place];
  }
  return minus || letters.empty() ? count.all & ~named : named;
}

}  // namespace

MooreTable read_count_list(std::string_view list, Neighbours neighbours, std::string_view rule) {
  const std::vector<ListedCount> counts = counts_of(neighbours);
  MooreTable table;
  while (!list.empty()) {
    const std::string_view term = list.substr(0, list.find_first_of("0123456789", 1));
    list.remove_prefix(term.size());
    const auto count = static_cast<std::size_t>(term[0] - '0');
    if (count >= counts.size()) {
      throw InputError("rule {} counts {} neighbours, but a cell has only {}", in_quotes(rule), count,
                       counts.size() - 1);
    }
    if (term.size() > 1 && neighbours == Neighbours::kVonNeumann) {
      throw InputError("rule {} has letters after a count, which do not go with V", in_quotes(rule));
    }
    table |= read_term(term, counts[count], rule);
  }
  return table;
}

std::string write_count_list(const MooreTable& table, bool centre, Neighbours neighbours) {
  MooreTable half;
  for (unsigned pattern = 0; pattern < half.size(); ++pattern) {
    half[pattern] = table[centre ? pattern | kCentreBit : pattern & ~kCentreBit];
  }
  std::string list;
  char digit = '0';
  for (const ListedCount& count : counts_of(neighbours)) {
    if ((count.all & half).any()) {
      const std::string present = count.letters_in(half);
      const std::string absent = count.letters_in(~half);
      list += digit;
      if (!absent.empty()) list += absent.size() + 1 < present.size() ? "-" + absent : present;
    }
    ++digit;
  }
  return list;
}

}  // namespace halocell::rules
