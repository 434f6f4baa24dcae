// The part of Reader that finds declarations, and notes what the code around them uses.
#include "rules/cpp/program_reader.hpp"

#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "rules/cpp/reader.hpp"

namespace halocell::rules {
namespace {

constexpr std::string_view kDeclarations =
    " DIMENSIONS RADIUS FIELD PARAMETER START FROM_STATE UPDATE PHASE MEAN TOTAL PICTURE ";
/// These are no macros, but are rewritten here. So a rule may have such a name for something of its own.
constexpr std::string_view kRewritten = " STATE LAYER TABLE MINIMUM MAXIMUM DERIVED COLOUR COLOR CONVOLUTION ";
constexpr std::string_view kDrawNames = " random random_bits random_below chance ";
/// A cell's random numbers depend on its place in the grid too.
constexpr std::string_view kPlaceNames = " x y z width height depth random random_bits random_below chance ";
/// The template has what a rule can use of these.
constexpr std::string_view kHeaders =
    " <algorithm> <cmath> <cstdint> <initializer_list> <math.h> <stdint.h> <utility> ";

}  // namespace

Reader::Reader(std::string_view text, std::string file)
    : DeclarationCursor(text, std::move(file)), own_names_(tokens_) {
  program_.formulas_of = formulas_of;
  program_.weights_of = weights_of;
}

FieldProgram Reader::read() {
  int depth = 0;
  for (; next_ < tokens_.size();) {
    const CppToken& token = tokens_[next_++];
    line_ = token.line;
    depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
    if (depth == 0 && token.text == "}") end_block();
    program_.phase_tokens += in_phase_ ? 1 : 0;
    note_use(token.text, in_start_);
    if (in_block_) note_place(next_ - 1);
    if (in_phase_ && token.text == "(") note_call(tokens_[next_ - 2].text, 1U << (program_.phases.size() - 1));
    if (token.kind == CppToken::kDirective) read_directive(token.text);
    if (depth == 0 && is_among(token.text, kRewritten) && opens_bracket() && !own_names_.has(token.text))
      declare_rewritten(token.text);
    if (token.kind != CppToken::kName || !is_among(token.text, kDeclarations)) continue;
    if (depth != 0) refuse(fmt::format("{} must stand outside all braces. One above may be unmatched", token.text));
    declare(std::string(token.text));
  }
  finish();
  return program_;
}

bool Reader::opens_bracket() const { return next_ < tokens_.size() && is_among(tokens_[next_].text, " ( { "); }

void Reader::end_block() {
  in_block_ = in_phase_ = in_start_ = false;
  locals_.clear();
}

void Reader::note_place(std::size_t at) {
  const std::string_view word = tokens_[at].text;
  const std::string_view before = tokens_[at - 1].text;
  if (!is_among(word, kPlaceNames) || before == ".") return;
  if (is_among(before, " int auto float double unsigned long int32_t int64_t ")) locals_.insert(word);
  if (!locals_.contains(word)) (in_start_ ? program_.starts_by_place : program_.varies_in_space) = true;
}

void Reader::note_use(std::string_view word, bool only_at_start) {
  program_.reads_replica |= word == "replica";
  program_.draws_random_numbers |= is_among(word, kDrawNames);
  program_.varies_in_time |= !only_at_start && (is_among(word, kDrawNames) || word == "generation");
}

void Reader::read_directive(std::string_view text) {
  const std::string words = trimmed(replaced(text, "#", " "));
  // A macro may be used anywhere.
  for (const CppToken& token : cpp_tokens(words)) {
    note_use(token.text, false);
    note_call(token.text, ~0U);
    program_.varies_in_space |= is_among(token.text, kPlaceNames);
  }
  if (!words.starts_with("include")) return;
  if (const std::string header = trimmed(words.substr(7)); !is_among(header, kHeaders)) {
    refuse(fmt::format("a rule cannot include {}, only headers of its own, in quotes, and:{}", in_quotes(header),
                       kHeaders));
  }
  rewrite(text, "");
}

void Reader::declare(const std::string& word) {
  if (word == "FIELD") return declare_field();
  if (word == "PARAMETER") return declare_parameter();
  in_block_ = word != "DIMENSIONS" && word != "RADIUS";
  if (word == "PHASE") return declare_phase();
  if (word == "MEAN") return declare_observable(word, FieldProgram::Observable::kMean);
  if (word == "TOTAL") return declare_observable(word, FieldProgram::Observable::kTotal);
  if (!declared_.insert(word).second) refuse(word + " stands twice");
  if (word == "DIMENSIONS") program_.dimensions = whole(arguments("DIMENSIONS(2)", {1})[0], word, 1, 3);
  if (word == "RADIUS") program_.radius = whole(arguments("RADIUS(1)", {1})[0], word, 0, kLongestRadius);
  if (word == "PICTURE") declare_picture();
  in_start_ = word == "START" || word == "FROM_STATE";
  program_.has_start |= word == "START";
  program_.has_from_state |= word == "FROM_STATE";
  if (word == "UPDATE") declare_update();
}

void Reader::declare_rewritten(std::string_view word) {
  if (word == "STATE") return declare_state();
  if (word == "LAYER") return declare_layer(word);
  if (word == "TABLE") return declare_table(word);
  if (word == "CONVOLUTION") return declare_convolution(word);
  if (word == "DERIVED") return declare_derived(word);
  in_block_ = true;
  const bool is_colour = word.starts_with("COLO");
  rewrite(word, is_colour ? "HALOCELL_COLOUR" : "MEAN");
  if (!is_colour) {
    return declare_observable(
        std::string(word), word == "MINIMUM" ? FieldProgram::Observable::kMinimum : FieldProgram::Observable::kMaximum);
  }
  if (std::exchange(program_.has_colour, true)) refuse("COLOUR stands twice");
}

std::string_view Reader::text_since(std::string_view first) const {
  const std::string_view last = tokens_[next_ - 1].text;
  return {first.data(), last.data() + last.size()};
}

void Reader::rewrite(std::string_view text, const std::string& with) {
  edits_.remove(text);
  edits_.insert_before(text, with + std::string(std::ranges::count(text, '\n'), '\n'));
}

void Reader::finish() {
  if (program_.fields.empty()) throw InputError("{} declares no field: add one, like FIELD(float, u);", file_);
  if (program_.phases.empty()) throw InputError("{} has no UPDATE {{ ... }}, and no PHASE(name) {{ ... }}", file_);
  finish_convolutions();
  for (FieldProgram::Phase& phase : program_.phases) {
    if (phase.radius == kWholeRadius) phase.radius = program_.radius;
  }
  for (const auto& [field, lowest, highest] : ranges_) set_range(field, lowest, highest);
  finish_states();
  program_.reads_replica &= !is_global(tokens_, "replica");
  edit_calls(tokens_, own_names_, is_ranged(program_.fields), edits_);
  program_.plain_code = edits_.applied_to(program_.text);
  program_.code = guarded_code(program_.plain_code);
}

FieldProgram read_field_program(std::string_view text, const std::string& file) {
  if (text.size() > kMaxProgramBytes) throw InputError("{} is past the limit of 1 MB for a C++ rule", file);
  check_is_text(text, file);
  return Reader(text, file).read();
}

}  // namespace halocell::rules
