#include "rules/strings/weighted.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "rules/strings/mcell_terms.hpp"

namespace halocell::rules {
namespace {

constexpr std::array kWeightedPlaces{"NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"};
constexpr int kMiddlePlace = 4;

/// With `floor`, a total below 0 counts as 0.
ir::Expression is_listed_sum(ir::Expression total, const std::set<int>& sums, bool floor) {
  ir::Expression found = 0 * total;
  for (auto each = sums.begin(); each != sums.end();) {
    const int first = *each;
    int last = first;
    for (++each; each != sums.end() && *each == last + 1; ++each) ++last;
    if (floor && first == 0) {
      found = found | (total <= last);
    } else if (first == last) {
      found = found | is(total, first);
    } else {
      const ir::Expression is_enough = first <= total;
      found = found | (is_enough & (total <= last));
    }
  }
  return found;
}

std::set<int> take_sums(McellTerms& terms, const std::string& key, int low, int high, std::size_t most) {
  const std::vector<int> listed = terms.take_list(key, low, high).value_or(std::vector<int>{});
  std::set<int> sums(listed.begin(), listed.end());
  if (sums.size() > most) terms.fail(fmt::format("{} is past the limit of {} sums", key, most));
  return sums;
}

Weighted::Definition weighted_life_from(std::string_view text) {
  constexpr int kHeaviest = 256;
  constexpr std::size_t kMaxSums = 512;
  McellTerms terms(text, ',', "NW1,NN2,NE1,WW2,ME0,EE2,SW1,SS2,SE1,HI0,RS2,RS4,RB4");
  Weighted::Definition rule;
  for (int place = 0; place < std::ssize(kWeightedPlaces); ++place) {
    rule.place_weights[place] = terms.take_number(kWeightedPlaces[place], -kHeaviest, kHeaviest,
                                                  place == kMiddlePlace ? std::optional(0) : std::nullopt);
  }
  rule.state_weights.resize(std::max(terms.take_number("HI", 0, 256, 0), 2));
  rule.state_weights[1] = 1;
  rule.survival = take_sums(terms, "RS", 0, 9 * kHeaviest, kMaxSums);
  rule.birth = take_sums(terms, "RB", 0, 9 * kHeaviest, kMaxSums);
  if (rule.birth.contains(0)) terms.fail("Weighted Life has no birth at a sum of 0, and MCell ignores RB0: remove it");
  terms.finish();
  return rule;
}

Weighted::Definition weighted_generations_from(std::string_view text) {
  // These rules are too large to tabulate, so each state and sum costs gates. MCell itself stops at 16 states.
  constexpr int kMaxStates = 32;
  constexpr std::size_t kMaxSums = 128;
  constexpr int kHeaviest = 32;
  constexpr int kLargestSum = 8 * kHeaviest * kHeaviest;
  McellTerms terms(text, ',', "WeightedGen,C4,SW0;2;0;1,PW1;1;1;1;1;1;1;1,RS6;7,RB4");
  terms.take_flag("WEIGHTEDGEN");
  Weighted::Definition rule{Weighted::Game::kGenerations};
  const int states = terms.take_number("C", 2, kMaxStates);
  rule.state_weights = terms.take_list("SW", -kHeaviest, kHeaviest).value_or(std::vector<int>{});
  if (std::ssize(rule.state_weights) < states)
    terms.fail(fmt::format("SW needs a weight for each of its {} states, from state 0 on", states));
  rule.state_weights.resize(states);
  std::vector<int> places = terms.take_list("PW", -kHeaviest, kHeaviest).value_or(std::vector(8, 1));
  if (places.size() != 8) terms.fail("PW needs a weight for each of the 8 neighbours");
  places.insert(places.begin() + kMiddlePlace, 0);
  std::ranges::copy(places, rule.place_weights.begin());
  rule.survival = take_sums(terms, "RS", -kLargestSum, kLargestSum, kMaxSums);
  rule.birth = take_sums(terms, "RB", -kLargestSum, kLargestSum, kMaxSums);
  terms.finish();
  return rule;
}

}  // namespace

std::string Weighted::name() const {
  const Definition& d = definition_;
  if (d.game == Game::kGenerations) {
    std::vector<int> places(d.place_weights.begin(), d.place_weights.end());
    places.erase(places.begin() + kMiddlePlace);
    return fmt::format("WeightedGen,C{},SW{},PW{},RS{},RB{}", states(), fmt::join(d.state_weights, ";"),
                       fmt::join(places, ";"), fmt::join(d.survival, ";"), fmt::join(d.birth, ";"));
  }
  std::string text;
  for (std::size_t place = 0; place < kWeightedPlaces.size(); ++place)
    text += fmt::format("{}{},", kWeightedPlaces[place], d.place_weights[place]);
  text += fmt::format("HI{}", states() > 2 ? states() : 0);
  for (const int each : d.survival) text += fmt::format(",RS{}", each);
  for (const int each : d.birth) text += fmt::format(",RB{}", each);
  return text;
}

std::vector<ir::Expression> Weighted::update(const Inputs& inputs) const {
  const Definition& d = definition_;
  const bool is_life = d.game == Game::kLife;
  const ir::Expression state = inputs.at({});
  ir::Expression total = 0 * state;
  for (int place = 0; place < std::ssize(d.place_weights); ++place) {
    const ir::Expression cell = inputs.at({place % 3 - 1, place / 3 - 1});
    const ir::Expression weight = is_life ? is(cell, 1) : table(cell, [&](int each) { return d.state_weights[each]; });
    total = total + weight * d.place_weights[place];
  }
  const ir::Expression alive = is(state, 1);
  const ir::Expression survives = alive & is_listed_sum(total, d.survival, is_life);
  const ir::Expression is_empty = is(state, 0);
  const ir::Expression born = is_empty & is_listed_sum(total, d.birth, is_life);
  const ir::Expression older = table(state, [&](int each) { return each == 0 ? 0 : (each + 1) % states(); });
  return {select(survives | born, 1, older)};
}

bool has_weighted_life_form(std::string_view text) {
  return text.find(',') != std::string_view::npos &&
         McellTerms::starts_with(text, {"NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE", "HI", "RS", "RB"});
}

bool has_weighted_generations_form(std::string_view text) {
  const std::size_t comma = text.find(',');
  return comma != std::string_view::npos && lower_case(trimmed(text.substr(0, comma))) == "weightedgen";
}

std::optional<Weighted> parse_weighted(std::string_view text) {
  if (has_weighted_life_form(text)) return Weighted(weighted_life_from(text));
  if (has_weighted_generations_form(text)) return Weighted(weighted_generations_from(text));
  return std::nullopt;
}

}  // namespace halocell::rules
