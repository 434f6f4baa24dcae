// The part of Reader that declares code: phases, observables and the picture.
#include "base/text.hpp"
#include "rules/cpp/reader.hpp"

namespace halocell::rules {
namespace {

constexpr int kWidestSublattice = 8;
constexpr std::size_t kMaxPhases = 8;

}  // namespace

void Reader::declare_update() {
  constexpr std::string_view kForms = "UPDATE, UPDATE(checkerboard), UPDATE(sublattices, 2) or UPDATE(margolus)";
  FieldProgram::Phase phase{name(std::array{CppToken{CppToken::kName, "update"}}, "phase"), kWholeRadius};
  if (next_ < tokens_.size() && tokens_[next_].text == "(") {
    const std::vector<Tokens> parts = arguments(kForms, {1, 2});
    const std::string kind = spelling(parts[0]) + (parts.size() == 2 ? "," : "");
    if (!is_among(kind, " checkerboard sublattices, margolus ")) refuse(fmt::format("this must be written {}", kForms));
    phase.scheme = {kind == "checkerboard" ? Scheme::kCheckerboard
                    : kind == "margolus"   ? Scheme::kMargolus
                                           : Scheme::kSublattices,
                    parts.size() == 2 ? whole(parts[1], "a sublattice's spacing", 2, kWidestSublattice) : 2};
    if (phase.scheme.kind == Scheme::kMargolus) phase.radius = 1;
    program_.varies_in_space = true;
    program_.varies_in_time |= phase.scheme.kind == Scheme::kMargolus;
  }
  add_phase(phase);
}

void Reader::declare_phase() {
  const std::vector<Tokens> parts = arguments("PHASE(name) { ... } or PHASE(name, radius) { ... }", {1, 2});
  add_phase(
      {name(parts[0], "phase"), parts.size() == 2 ? whole(parts[1], "a radius", 0, kLongestRadius) : kWholeRadius});
}

void Reader::add_phase(const FieldProgram::Phase& phase) {
  program_.phases.emplace_back(phase).line = line_;
  check_count(program_.phases.size(), kMaxPhases, "phases");
  in_phase_ = true;
}

void Reader::declare_observable(const std::string& word, FieldProgram::Observable::Kind kind) {
  program_.observables.push_back({name(arguments(word + "(name) { return ...; }", {1})[0], "column"), kind});
  check_count(program_.observables.size(), kMaxObservables, "observables");
}

void Reader::declare_derived(std::string_view word) {
  const std::vector<Tokens> parts = arguments("DERIVED(name, formula)", {2});
  program_.derived.push_back({name(parts[0], "column"), spelling(parts[1]), line_});
  check_count(program_.derived.size(), kMaxObservables, "derived quantities");
  rewrite(text_since(word), "");
}

void Reader::declare_picture() {
  const std::vector<Tokens> ends = arguments("PICTURE() { return ...; } or PICTURE(low, high) { return ...; }", {0, 2});
  program_.has_picture = true;
  if (ends.empty()) return;
  program_.picture_range = {number(ends[0]), number(ends[1])};
  if (program_.picture_range->low >= program_.picture_range->high) refuse("a picture's low must be less than its high");
}

}  // namespace halocell::rules
