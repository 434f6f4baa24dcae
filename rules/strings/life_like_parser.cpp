// Rule strings of Life and its relatives, as Golly and people write them.
#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/strings/life_like.hpp"

namespace halocell::rules {
namespace {

constexpr std::string_view kDecimal = "0123456789";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDecimal) == std::string_view::npos;
}

/// Takes the first character off `rest` if it is one of `set`, and returns it, or else 0.
char take_one(std::string_view& rest, std::string_view set) {
  if (rest.empty() || set.find(rest[0]) == std::string_view::npos) return 0;
  const char taken = rest[0];
  rest.remove_prefix(1);
  return taken;
}

std::string_view take_all(std::string_view& rest, std::string_view set) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(set));
  rest.remove_prefix(taken.size());
  return taken;
}

int read_states(std::string_view number, std::string_view rule) {
  constexpr int kMaxStates = 256;
  const int states = parse_number<int>(number).value_or(0);
  if (states < 2 || states > kMaxStates) {
    throw InputError("rule {} has {} for its number of states, which must be from 2 to {}", in_quotes(rule),
                     in_quotes(number), kMaxStates);
  }
  return states;
}

/// The parts of a string of lists, in the order that they have where no letter says otherwise.
enum Role { kSurvival, kBirth, kStates, kRoles };

struct Parts {
  std::array<std::optional<std::string_view>, kRoles> text;
  Neighbours neighbours = Neighbours::kMoore;
};

std::string_view take_part(std::string_view& rest, bool is_list) {
  static const std::string list_characters = fmt::format("{}{}-", kDecimal, kHenselLetters);
  return take_all(rest, is_list && is_number(rest.substr(0, 1)) ? std::string_view(list_characters) : kDecimal);
}

/// A part ends at a slash or at the next one's letter. As in Golly, a C straight after a count is Hensel's letter.
std::optional<Parts> part(std::string_view rest) {
  Parts parts;
  std::vector<std::string_view> unlabelled;
  for (bool more = true; more;) {
    if (const char label = take_one(rest, "sbcg")) {
      const Role role = label == 's' ? kSurvival : label == 'b' ? kBirth : kStates;
      if (parts.text[role]) return std::nullopt;
      parts.text[role] = take_part(rest, role != kStates);
    } else {
      unlabelled.push_back(take_part(rest, true));
    }
    if (const char suffix = take_one(rest, "hv")) {
      if (parts.neighbours != Neighbours::kMoore) return std::nullopt;
      parts.neighbours = suffix == 'h' ? Neighbours::kHexagonal : Neighbours::kVonNeumann;
    }
    more = take_one(rest, "/_") != 0 || rest.find_first_of("sbcg") == 0;
    if (unlabelled.size() > kRoles || (!more && !rest.empty())) return std::nullopt;
  }
  if (!parts.text[kSurvival] && !parts.text[kBirth] && unlabelled.size() < 2) return std::nullopt;
  // g++ 12 -O3 miscompiles the plainer loop that looks for the first open role with find_if.
  std::size_t used = 0;
  for (std::optional<std::string_view>& text : parts.text) {
    if (!text && used < unlabelled.size()) text = unlabelled[used++];
  }
  if (used < unlabelled.size()) return std::nullopt;
  if (!is_number(parts.text[kStates].value_or("2"))) return std::nullopt;
  return parts;
}

std::optional<LifeLike> parse_lists(std::string_view spelling, std::string_view rule) {
  const std::optional<Parts> parts = part(spelling);
  if (!parts) return std::nullopt;
  const MooreTable birth = read_count_list(parts->text[kBirth].value_or(""), parts->neighbours, rule);
  const MooreTable survival = read_count_list(parts->text[kSurvival].value_or(""), parts->neighbours, rule);
  MooreTable table;
  for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
    table[pattern] = ((pattern & kCentreBit) != 0 ? survival : birth)[pattern];
  }
  return LifeLike(table, parts->neighbours, read_states(parts->text[kStates].value_or("2"), rule),
                  LifeLike::Notation::kLists);
}

/// `spelling` follows the word MAP. Where that is not in capitals, faulty text is more likely a name, such as Maple.
std::optional<LifeLike> parse_map(std::string_view spelling, bool in_capitals, std::string_view rule) {
  const auto unpadded = [](std::string_view text) { return text.substr(0, text.find_last_not_of('=') + 1); };
  std::string_view digits = unpadded(spelling);
  std::string_view states = "2";
  // A slash is a digit too, so only the length tells whether the last one sets off a number of states.
  if (const std::size_t slash = digits.rfind('/'); !map_neighbours(digits.size()) && slash != std::string_view::npos) {
    std::string_view number = digits.substr(slash + 1);
    take_one(number, "CcGg");
    if (is_number(number)) {
      states = number;
      digits = unpadded(digits.substr(0, slash));
    }
  }
  const std::optional<Neighbours> neighbours = map_neighbours(digits.size());
  if (const auto table = neighbours ? read_map(digits, *neighbours) : std::nullopt) {
    return LifeLike(*table, *neighbours, read_states(states, rule), LifeLike::Notation::kMap);
  }
  if (!in_capitals) return std::nullopt;
  if (neighbours)
    throw InputError("rule {} has a character that is not of base 64: A-Z, a-z, 0-9, + or /", in_quotes(rule));
  throw InputError("rule {} has {} after MAP, but needs 86, or 22 if hexagonal, or 6 for von Neumann's neighbourhood",
                   in_quotes(rule), counted(std::ssize(digits), "character"));
}

}  // namespace

std::optional<LifeLike> parse_life_like(std::string_view text) {
  std::string spelling(text);
  std::erase_if(spelling, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::string lower = lower_case(spelling);
  if (lower.starts_with("map"))
    return parse_map(std::string_view(spelling).substr(3), spelling.starts_with("MAP"), text);
  return parse_lists(lower, text);
}

}  // namespace halocell::rules
