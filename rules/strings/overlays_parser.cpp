// A two-state rule string, or the word Life, with one of the suffixes History, Super and Investigator.
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/golly/background.hpp"
#include "rules/strings/life_like.hpp"
#include "rules/strings/overlays.hpp"

namespace halocell::rules {
namespace {

struct OverlaySuffix {
  std::string_view word;
  OverlayRule::Kind (*kind)();
};

constexpr std::array<OverlaySuffix, 3> kOverlaySuffixes{
    {{"History", history_overlay}, {"Super", super_overlay}, {"Investigator", investigator_overlay}}};

constexpr std::string_view kLifeString = "B3/S23";

std::optional<LifeLike> parse_stem(const std::string& stem) {
  const std::string lower = lower_case(stem);
  const bool is_life = lower == "life" || lower == "lifeh" || lower == "lifev";
  return parse_life_like(is_life ? std::string(kLifeString) + stem.substr(4) : stem);
}

RulePointer overlaid(const LifeLike& plain, const OverlaySuffix& suffix, std::string_view text) {
  if (plain.states() != 2) throw InputError("rule {}: {} goes only with two states", in_quotes(text), suffix.word);
  // Under B0 the states tell of the complement, as a pattern file does.
  const bool is_inverted = next_among_equals(plain, 0) == 1;
  if (is_inverted && next_among_equals(plain, 1) == 0) {
    throw InputError("rule {}: {} goes with B0 only if a cell with all its neighbours alive survives", in_quotes(text),
                     suffix.word);
  }
  const std::string stem = plain.name() == kLifeString ? "Life" : plain.name();
  return std::make_shared<OverlayRule>(stem + std::string(suffix.word), suffix.kind(),
                                       std::make_shared<LifeLike>(is_inverted ? plain.complement() : plain),
                                       plain.dependence().neighbours);
}

}  // namespace

RulePointer parse_overlaid(std::string_view text) {
  const std::string spelling = trimmed(text);
  for (const OverlaySuffix& suffix : kOverlaySuffixes) {
    if (!lower_case(spelling).ends_with(lower_case(suffix.word))) continue;
    const std::optional<LifeLike> plain = parse_stem(trimmed(spelling.substr(0, spelling.size() - suffix.word.size())));
    return plain ? overlaid(*plain, suffix, text) : nullptr;
  }
  return nullptr;
}

}  // namespace halocell::rules
