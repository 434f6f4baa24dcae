// The part of Reader that declares convolutions, and finds the phases that use them.
#include "base/text.hpp"
#include "rules/cpp/reader.hpp"

namespace halocell::rules {

void Reader::declare_convolution(std::string_view word) {
  constexpr std::string_view kForm =
      "CONVOLUTION(name, field, radius) { return weight; }, with normalised after the radius if you like";
  const std::vector<Tokens> parts = arguments(kForm, {3, 4});
  const bool has_body = next_ < tokens_.size() && tokens_[next_].text == "{";
  if (!has_body || parts[1].empty() || (parts.size() == 4 && !is_among(spelling(parts[3]), " normalised normalized ")))
    refuse(fmt::format("this must be written {}", kForm));
  program_.convolutions.push_back({.name = name(parts[0], "convolution", kSiteNames),
                                   .radius = whole(parts[2], "a radius", 0, kLongestRadius),
                                   .is_normalised = parts.size() == 4,
                                   .line = line_});
  check_count(program_.convolutions.size(), kMaxConvolutions, "convolutions");
  convolved_.push_back(parts[1]);
  rewrite(text_since(word), fmt::format("HALOCELL_WEIGHTS({})", program_.convolutions.back().name));
}

void Reader::note_call(std::string_view word, unsigned phases) { callers_[std::string(word)] |= phases; }

void Reader::finish_convolutions() {
  for (std::size_t i = 0; i < convolved_.size(); ++i) {
    FieldProgram::Convolution& convolution = program_.convolutions[i];
    const Tokens named = convolved_[i];
    line_ = convolution.line;
    const auto field = std::ranges::find(program_.fields, named[0].text, &Field::name);
    const bool has_index = named.size() > 3 && named[1].text == "[" && named.back().text == "]";
    if (field == program_.fields.end() || (field->length > 0 ? !has_index : named.size() > 1)) {
      refuse(fmt::format("{} is no field, or element of one. The fields are: {}", in_quotes(spelling(named)),
                         describe(program_.fields)));
    }
    convolution.field = field - program_.fields.begin();
    if (has_index) convolution.element = whole(named.subspan(2, named.size() - 3), "an index", 0, field->length - 1);
    if (std::ranges::count(program_.parameters, convolution.name, &FieldProgram::Parameter::name) > 0)
      refuse(fmt::format("the name {} already has a meaning: take another", convolution.name));
    if (convolution.radius > program_.radius && declared_.contains("RADIUS"))
      refuse(fmt::format("a radius of {} is beyond the rule's RADIUS({})", convolution.radius, program_.radius));
    program_.radius = std::max(program_.radius, convolution.radius);
    convolution.phases = callers_[convolution.name];
  }
}

}  // namespace halocell::rules
