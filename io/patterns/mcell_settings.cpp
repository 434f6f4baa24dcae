#include "io/patterns/mcell_settings.hpp"

#include <cctype>

#include "base/text.hpp"
#include "io/patterns/text_reader.hpp"
#include "rules/strings/cyclic.hpp"
#include "rules/strings/margolus.hpp"
#include "rules/strings/weighted.hpp"

namespace halocell::io {
namespace {

/// The games whose rules MCell and Golly spell alike. Another's rule may look like one of these, and mean something
/// else.
constexpr std::array<std::string_view, 4> kSharedGames{"", "life", "generations", "larger than life"};

/// The other games that halocell runs. Their rules are in forms that no other's can be taken for.
struct OwnGame {
  std::string_view name;
  bool (*has_its_form)(std::string_view rule);
};

constexpr std::array kOwnGames{OwnGame{"weighted life", rules::has_weighted_life_form},
                               OwnGame{"weighted generations", rules::has_weighted_generations_form},
                               OwnGame{"user dll", rules::has_weighted_generations_form},
                               OwnGame{"cyclic ca", rules::has_cyclic_form},
                               OwnGame{"margolus", rules::is_margolus_string}};

/// MCell's rule tables have three flags and then ten entries for each state, one for each count of firing neighbours.
constexpr std::string_view kLifeTable = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
constexpr std::string_view kHistoryTable = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
constexpr std::string_view kWireWorldTable =
    "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,0,3,1,1,3,3,3,3,3,3";

bool is_extended_history(std::string_view table) { return table.starts_with(std::string(kHistoryTable) + ","); }

std::optional<std::string> name_of_table(std::string_view table) {
  if (table == kLifeTable) return "B3/S23";
  if (table == kHistoryTable || is_extended_history(table)) return "LifeHistory";
  if (table == kWireWorldTable) return "WireWorld";
  return std::nullopt;
}

}  // namespace

void McellSettings::read(const Sourced& line) {
  line.parse([&](const std::string& text) {
    if (const auto game = value_of_key(text, "GAME")) game_ = *game;
    if (const auto rule = value_of_key(text, "RULE")) add_to_rule({*rule, line.origin});
    if (const auto rule = value_of_key(text, "GOLLY")) golly_rule_ = {*rule, line.origin};
    if (const auto board = value_of_key(text, "BOARD")) board_ = parse_extents(*board, 2, "#BOARD");
    if (const auto wrap = value_of_key(text, "WRAP")) wraps_ = whole_number(*wrap, "#WRAP", 0, 1) == 1;
    if (const auto colours = value_of_key(text, "CCOLORS")) colours_ = parse_number<int>(*colours).value_or(0);
  });
}

/// MCell breaks a long rule into several lines.
void McellSettings::add_to_rule(const Sourced& part) {
  constexpr std::size_t kLongestRule = 1 << 16;
  if (!rule_) {
    rule_ = part;
  } else if (part.text != rule_->text) {
    rule_->text += part.text;
  }
  if (rule_->text.size() > kLongestRule) throw InputError("the rule is past the limit of {} characters", kLongestRule);
  renumbered_ = is_extended_history(rule_->text);
}

void McellSettings::set_rule(PatternHeader& header) const {
  header.rule = golly_rule_ ? golly_rule_ : rule_;
  if (golly_rule_) return;
  const std::string game = lower_case(game_);
  const std::string text = rule_ ? rule_->text : "";
  const bool names_a_table = game == "rules table" && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
  const auto* const own = std::ranges::find(kOwnGames, game, &OwnGame::name);
  if (own != kOwnGames.end()) {
    if (own->has_its_form(text)) return;
    header.rule.reset();
    header.foreign_rule = fmt::format("the rule {} for MCell's game {}", in_quotes(text), in_quotes(game_));
  } else if (const auto name = name_of_table(text)) {
    header.rule->text = *name;
  } else if (!names_a_table && std::ranges::count(kSharedGames, game) == 0) {
    header.rule.reset();
    header.foreign_rule = fmt::format("a rule of MCell's game {}", in_quotes(game_));
  }
}

bool McellSettings::is_age(int state) const { return state < colours_ || lower_case(game_) == "weighted life"; }

int McellSettings::golly_state(int state) const {
  if (!renumbered_ || golly_rule_) return state;
  return state == 8 ? 4 : state == 3 ? 5 : state == 5 ? 3 : state;
}

PatternHeader McellSettings::header(const Box& live) const {
  PatternHeader header;
  set_rule(header);
  if (!board_) return header;
  header.grid = {*board_, all_axes(wraps_ ? Boundary::kTorus : Boundary::kDead)};
  // Unlike an RLE file's box, this one goes right and down where it cannot be in the very middle.
  header.position = golly_origin(*board_ + Point{1, 1, 0} - live.size()) - golly_origin(*board_);
  return header;
}

}  // namespace halocell::io
