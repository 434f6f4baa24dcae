#include "rules/cpp/program_reader.hpp"

#include <cfloat>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "rules/cpp/call_edits.hpp"
#include "rules/cpp/declaration_cursor.hpp"
#include "rules/cpp/guard.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules {
namespace {

constexpr int kLongestRadius = 64;
constexpr int kWidestSublattice = 8;
constexpr std::size_t kMaxParameters = 64;
constexpr std::size_t kMaxPhases = 8;
constexpr std::size_t kMaxObservables = 16;
constexpr std::size_t kMaxLayers = 64;
constexpr std::size_t kMaxTables = 64;
constexpr int kMaxTableValues = 1 << 15;

constexpr std::string_view kDeclarations =
    " DIMENSIONS RADIUS FIELD PARAMETER START FROM_STATE UPDATE PHASE MEAN TOTAL PICTURE ";
/// These are no macros, but are rewritten here. So a rule may have such a name for something of its own.
constexpr std::string_view kRewritten = " STATE LAYER TABLE MINIMUM MAXIMUM DERIVED COLOUR COLOR ";
constexpr std::string_view kSiteNames =
    " x y z width height depth generation cell state at inside random random_bits chance fail ";
constexpr std::string_view kDrawNames = " random random_bits random_below chance ";
/// A cell's random numbers depend on its place in the grid too.
constexpr std::string_view kPlaceNames = " x y z width height depth random random_bits random_below chance ";
/// The template has what a rule can use of these.
constexpr std::string_view kHeaders =
    " <algorithm> <cmath> <cstdint> <initializer_list> <math.h> <stdint.h> <utility> ";

class Reader : DeclarationCursor {
 public:
  Reader(std::string_view text, std::string file) : DeclarationCursor(text, std::move(file)), own_names_(tokens_) {
    program_.formulas_of = formulas_of;
  }

  FieldProgram read() {
    int depth = 0;
    for (; next_ < tokens_.size();) {
      const CppToken& token = tokens_[next_++];
      line_ = token.line;
      depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
      if (depth == 0 && token.text == "}") end_block();
      program_.phase_tokens += in_phase_ ? 1 : 0;
      note_use(token.text, in_start_);
      if (in_block_) note_place(next_ - 1);
      if (token.kind == CppToken::kDirective) read_directive(token.text);
      if (depth == 0 && is_among(token.text, kRewritten) && !own_names_.has(token.text)) declare_rewritten(token.text);
      if (token.kind != CppToken::kName || !is_among(token.text, kDeclarations)) continue;
      if (depth != 0) refuse(fmt::format("{} must stand outside all braces. One above may be unmatched", token.text));
      declare(std::string(token.text));
    }
    finish();
    return program_;
  }

 private:
  void end_block() {
    in_block_ = in_phase_ = in_start_ = false;
    locals_.clear();
  }

  /// A member, or a local such as a loop's x, is not the cell's place.
  void note_place(std::size_t at) {
    const std::string_view word = tokens_[at].text;
    const std::string_view before = tokens_[at - 1].text;
    if (!is_among(word, kPlaceNames) || before == ".") return;
    if (is_among(before, " int auto float double unsigned long int32_t int64_t ")) locals_.insert(word);
    if (!locals_.contains(word)) (in_start_ ? program_.starts_by_place : program_.varies_in_space) = true;
  }

  void note_use(std::string_view word, bool only_at_start) {
    program_.reads_replica |= word == "replica" && !own_names_.has(word);
    program_.draws_random_numbers |= is_among(word, kDrawNames);
    program_.varies_in_time |= !only_at_start && (is_among(word, kDrawNames) || word == "generation");
  }

  void read_directive(std::string_view text) {
    const std::string words = trimmed(replaced(text, "#", " "));
    // A macro may be used anywhere.
    for (const CppToken& token : cpp_tokens(words)) {
      note_use(token.text, false);
      program_.varies_in_space |= is_among(token.text, kPlaceNames);
    }
    if (!words.starts_with("include")) return;
    if (const std::string header = trimmed(words.substr(7)); !is_among(header, kHeaders)) {
      refuse(fmt::format("a rule cannot include {}, only headers of its own, in quotes, and:{}", in_quotes(header),
                         kHeaders));
    }
    rewrite(text, "");
  }

  void declare(const std::string& word) {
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

  void declare_rewritten(std::string_view word) {
    if (word == "STATE") return declare_state();
    if (word == "LAYER") return declare_layer(word);
    if (word == "TABLE") return declare_table(word);
    if (word == "DERIVED") return declare_derived(word);
    in_block_ = true;
    const bool is_colour = word.starts_with("COLO");
    rewrite(word, is_colour ? "HALOCELL_COLOUR" : "MEAN");
    if (!is_colour) {
      return declare_observable(std::string(word), word == "MINIMUM" ? FieldProgram::Observable::kMinimum
                                                                     : FieldProgram::Observable::kMaximum);
    }
    if (std::exchange(program_.has_colour, true)) refuse("COLOUR stands twice");
  }

  /// From this token to the last that was read.
  std::string_view text_since(std::string_view first) const {
    const std::string_view last = tokens_[next_ - 1].text;
    return {first.data(), last.data() + last.size()};
  }

  /// Every line keeps its number.
  void rewrite(std::string_view text, const std::string& with) {
    edits_.remove(text);
    edits_.insert_before(text, with + std::string(std::ranges::count(text, '\n'), '\n'));
  }

  void declare_observable(const std::string& word, FieldProgram::Observable::Kind kind) {
    program_.observables.push_back({name(arguments(word + "(name) { return ...; }", {1})[0], "column"), kind});
    check_count(program_.observables.size(), kMaxObservables, "observables");
  }

  void declare_derived(std::string_view word) {
    const std::vector<Tokens> parts = arguments("DERIVED(name, formula)", {2});
    program_.derived.push_back({name(parts[0], "column"), spelling(parts[1]), line_});
    check_count(program_.derived.size(), kMaxObservables, "derived quantities");
    rewrite(text_since(word), "");
  }

  void declare_layer(std::string_view word) {
    const std::vector<Tokens> parts = arguments("LAYER(float, name)", {2});
    program_.layers.push_back({name(parts[1], "field"), type(parts[0])});
    check_count(program_.layers.size(), kMaxLayers, "layers");
    rewrite(text_since(word), "");
    program_.varies_in_space = program_.starts_by_place = true;
  }

  /// It becomes a constant array, of zeros if it has no values.
  void declare_table(std::string_view word) {
    constexpr std::string_view kForm = "TABLE(float, name[5]) or TABLE(float, name[3][3])";
    const std::vector<Tokens> parts = arguments(kForm, {2});
    if (parts[1].size() < 4) refuse(fmt::format("this must be written {}", kForm));
    FieldProgram::Table table{name(parts[1].first(1), "table", kSiteNames), type(parts[0])};
    std::size_t values = 1;
    for (Tokens rest = parts[1].subspan(1); !rest.empty(); rest = rest.subspan(3)) {
      if (rest.size() < 3 || rest[0].text != "[" || rest[2].text != "]" || table.shape.size() == 3)
        refuse(fmt::format("this must be written {}, with up to three plain lengths", kForm));
      values *= table.shape.emplace_back(whole(rest.subspan(1, 1), "a table's length", 1, kMaxTableValues));
    }
    check_count(values, kMaxTableValues, "values in a table");
    const std::string_view head = text_since(word);
    const auto end = std::ranges::find(Tokens(tokens_).subspan(next_), ";", &CppToken::text);
    if (std::to_address(end) == tokens_.data() + tokens_.size()) refuse("a table's declaration ends in ;");
    const bool has_values = std::to_address(end) != &tokens_[next_];
    table.end = end->text.data() - program_.text.data();
    table.first = has_values ? tokens_[next_].text.data() - program_.text.data() : table.end;
    rewrite(head, fmt::format("constexpr {} {}{}", table.type.name(), spelling(parts[1]), has_values ? "" : " = {}"));
    program_.tables.push_back(table);
    check_count(program_.tables.size(), kMaxTables, "tables");
  }

  void declare_update() {
    constexpr std::string_view kForms = "UPDATE, UPDATE(checkerboard), UPDATE(sublattices, 2) or UPDATE(margolus)";
    FieldProgram::Phase phase{name(std::array{CppToken{CppToken::kName, "update"}}, "phase"), kWholeRadius};
    if (next_ < tokens_.size() && tokens_[next_].text == "(") {
      const std::vector<Tokens> parts = arguments(kForms, {1, 2});
      const std::string kind = spelling(parts[0]) + (parts.size() == 2 ? "," : "");
      if (!is_among(kind, " checkerboard sublattices, margolus "))
        refuse(fmt::format("this must be written {}", kForms));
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

  /// It becomes a constant, and in finish() a count.
  void declare_state() {
    const std::string_view first = tokens_[next_ - 1].text;
    const std::vector<Tokens> parts = arguments(R"(STATE(tree, 1) or STATE(tree, 1, "#228b22"))", {2, 3});
    FieldProgram::NamedState state{name(parts[0], "state", kSiteNames), whole(parts[1], "a state", 0, 255), {}};
    if (const std::string colour = parts.size() == 3 ? spelling(parts[2]) : ""; parts.size() == 3) {
      unsigned value = 0;
      if (colour.size() != 9 || !colour.starts_with("\"#") ||
          std::from_chars(&colour[2], &colour[8], value, 16).ptr != &colour[8])
        refuse(fmt::format(R"(a colour is written like "#228b22", not {})", in_quotes(colour)));
      state.colour = {static_cast<std::uint8_t>(value >> 16), static_cast<std::uint8_t>(value >> 8),
                      static_cast<std::uint8_t>(value)};
    }
    program_.named_states.push_back(state);
    check_count(program_.named_states.size(), 256, "named states");
    state_texts_.emplace_back(text_since(first), line_);
  }

  void declare_field() {
    const std::vector<Tokens> parts =
        arguments("FIELD(float, name), FIELD(float, name[9]) or FIELD(uint8_t, name, low, high)", {2, 4});
    const Tokens declarator = parts[1];
    const bool is_array = declarator.size() > 3 && declarator[1].text == "[" && declarator.back().text == "]";
    program_.fields.push_back(
        {name(is_array ? declarator.first(1) : declarator, "field"), type(parts[0]),
         is_array ? whole(declarator.subspan(2, declarator.size() - 3), "an array's length", 1, kMaxCellWords) : 0});
    program_.field_lines.push_back(line_);
    if (parts.size() == 4) ranges_.emplace_back(program_.fields.size() - 1, parts[2], parts[3]);
    check_count(program_.fields.size(), kMaxFields, "fields");
    check_count(words_before(program_.fields), kMaxCellWords, "32-bit words in a cell");
  }

  static ValueRange range_of(const FieldType& type) {
    if (type.kind == FieldType::kReal)
      return type.bytes == 4 ? ValueRange{-FLT_MAX, FLT_MAX} : ValueRange{-DBL_MAX, DBL_MAX};
    // Parameters pass through doubles.
    const int bits = type.kind == FieldType::kBool ? 1 : 8 * type.bytes - (type.kind == FieldType::kSigned ? 1 : 0);
    const double end = std::ldexp(1.0, std::min(bits, DBL_MANT_DIG));
    return {type.kind == FieldType::kSigned ? -end : 0, end - 1};
  }

  void declare_parameter() {
    std::vector<Tokens> parts = arguments(
        R"(PARAMETER(float, name, default), with low, high and a "meaning" after that if you like)", {3, 4, 5, 6});
    FieldProgram::Parameter parameter{name(parts[1], "column", kSiteNames), type(parts[0]), number(parts[2])};
    if (parts.size() % 2 == 0) {
      for (const CppToken& token : parts.back()) {
        if (!token.text.starts_with('"'))
          refuse("a parameter takes both low and high or neither, and its meaning in quotes");
        parameter.meaning += token.text.substr(1, token.text.size() - 2);
      }
    }
    const ValueRange widest = range_of(parameter.type);
    parameter.range = parts.size() >= 5 ? ValueRange{number(parts[3]), number(parts[4])} : widest;
    const std::array order{widest.low, parameter.range.low, parameter.default_value, parameter.range.high, widest.high};
    if (!std::ranges::is_sorted(order)) refuse("the default must lie from low to high, and those must fit the type");
    program_.parameters.push_back(parameter);
    check_count(program_.parameters.size(), kMaxParameters, "parameters");
  }

  void declare_phase() {
    const std::vector<Tokens> parts = arguments("PHASE(name) { ... } or PHASE(name, radius) { ... }", {1, 2});
    add_phase(
        {name(parts[0], "phase"), parts.size() == 2 ? whole(parts[1], "a radius", 0, kLongestRadius) : kWholeRadius});
  }

  void add_phase(const FieldProgram::Phase& phase) {
    program_.phases.emplace_back(phase).line = line_;
    check_count(program_.phases.size(), kMaxPhases, "phases");
    in_phase_ = true;
  }

  void declare_picture() {
    const std::vector<Tokens> ends =
        arguments("PICTURE() { return ...; } or PICTURE(low, high) { return ...; }", {0, 2});
    program_.has_picture = true;
    if (ends.empty()) return;
    program_.picture_range = {number(ends[0]), number(ends[1])};
    if (program_.picture_range->low >= program_.picture_range->high)
      refuse("a picture's low must be less than its high");
  }

  /// After the parameters, one of which may give the highest value.
  void set_range(std::size_t index, Tokens lowest, Tokens highest) {
    Field& field = program_.fields[index];
    line_ = program_.field_lines[index];
    if (field.type.kind == FieldType::kReal) refuse("only a field of whole numbers can have a range");
    const ir::Range widest = field.stored_range();
    const auto bottom = static_cast<int>(std::max<ir::Int>(widest.low, -kWidestRange));
    const auto top = static_cast<int>(std::min<ir::Int>(widest.high, kWidestRange));
    const int low = whole(lowest, "the lowest value", bottom, top);
    const auto parameter =
        std::ranges::find(program_.parameters, highest.empty() ? "" : highest[0].text, &FieldProgram::Parameter::name);
    if (parameter == program_.parameters.end()) {
      field.range = {low, whole(highest, "the highest value", low, top)};
      return;
    }
    const bool has_sign = highest.size() > 1 && is_among(highest[1].text, " + - ");
    const int added = highest.size() == 1 ? 0
                                          : whole(highest.subspan(has_sign && highest[1].text == "+" ? 2 : 1),
                                                  "what is added to a parameter", -256, 256);
    if (parameter->type.kind == FieldType::kReal || parameter->range.low + added < low ||
        parameter->range.high + added > top) {
      refuse(fmt::format("{} must be a whole number with a low and a high that keep {} from {} to {}", parameter->name,
                         spelling(highest), low, top));
    }
    program_.bounds.push_back({index, static_cast<std::size_t>(parameter - program_.parameters.begin()), added});
    field.range = {low, static_cast<ir::Int>(parameter->default_value) + added};
  }

  void finish_states() {
    Field& field = program_.fields.front();
    for (std::size_t i = 0; i < program_.named_states.size(); ++i) {
      const auto& [name, value, colour] = program_.named_states[i];
      const auto& [text, line] = state_texts_[i];
      line_ = line;
      if (!is_one_state(program_.fields))
        refuse("STATE is for a rule of one field, which is a bool or has a range within 0 to 255");
      if (!field.range) field.range = {0, 1};
      if (program_.bounds.empty() && !field.range->contains({value, value}))
        refuse(fmt::format("{} is no value of {}", value, field.declaration()));
      const bool is_counted = program_.observables.size() < kMaxObservables &&
                              !is_among(lower_case(name), kFixedColumns) &&
                              declared_.insert("column " + lower_case(name)).second;
      if (is_counted) program_.observables.push_back({name, FieldProgram::Observable::kTotal});
      const std::string count = fmt::format("TOTAL({}) {{ return cell.{} == {}; }}", name, field.name, value);
      rewrite(text, fmt::format("constexpr int {} = {}; {}", name, value, is_counted ? count : ""));
    }
  }

  void finish() {
    if (program_.fields.empty()) throw InputError("{} declares no field: add one, like FIELD(float, u);", file_);
    if (program_.phases.empty()) throw InputError("{} has no UPDATE {{ ... }}, and no PHASE(name) {{ ... }}", file_);
    for (FieldProgram::Phase& phase : program_.phases) {
      if (phase.radius == kWholeRadius) phase.radius = program_.radius;
    }
    for (const auto& [field, lowest, highest] : ranges_) set_range(field, lowest, highest);
    finish_states();
    edit_calls(tokens_, own_names_, is_ranged(program_.fields), edits_);
    program_.plain_code = edits_.applied_to(program_.text);
    program_.code = guarded_code(program_.plain_code);
  }

  static constexpr int kWholeRadius = -1;

  CppEdits edits_;
  std::vector<std::tuple<std::size_t, Tokens, Tokens>> ranges_;
  /// Of each named state's declaration, with its line.
  std::vector<std::pair<std::string_view, int>> state_texts_;
  OwnNames own_names_;
  std::set<std::string_view> locals_;
  bool in_block_ = false;
  bool in_phase_ = false;
  bool in_start_ = false;
};

}  // namespace

FieldProgram read_field_program(std::string_view text, const std::string& file) {
  if (text.size() > kMaxProgramBytes) throw InputError("{} is past the limit of 1 MB for a C++ rule", file);
  check_is_text(text, file);
  return Reader(text, file).read();
}

}  // namespace halocell::rules
