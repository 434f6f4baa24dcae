// The part of Reader that declares values: fields and their states, parameters, layers and tables.
#include <cfloat>
#include <cmath>

#include "base/text.hpp"
#include "rules/cpp/reader.hpp"

namespace halocell::rules {
namespace {

constexpr std::size_t kMaxParameters = 64;
constexpr std::size_t kMaxLayers = 64;
constexpr std::size_t kMaxTables = 64;
constexpr int kMaxTableValues = 1 << 15;

ValueRange range_of(const FieldType& type) {
  if (type.kind == FieldType::kReal)
    return type.bytes == 4 ? ValueRange{-FLT_MAX, FLT_MAX} : ValueRange{-DBL_MAX, DBL_MAX};
  // Parameters pass through doubles.
  const int bits = type.kind == FieldType::kBool ? 1 : 8 * type.bytes - (type.kind == FieldType::kSigned ? 1 : 0);
  const double end = std::ldexp(1.0, std::min(bits, DBL_MANT_DIG));
  return {type.kind == FieldType::kSigned ? -end : 0, end - 1};
}

}  // namespace

void Reader::declare_field() {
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

void Reader::set_range(std::size_t index, Tokens lowest, Tokens highest) {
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

void Reader::declare_state() {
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

void Reader::finish_states() {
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

void Reader::declare_parameter() {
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

void Reader::declare_layer(std::string_view word) {
  const std::vector<Tokens> parts = arguments("LAYER(float, name)", {2});
  program_.layers.push_back({name(parts[1], "field"), type(parts[0])});
  check_count(program_.layers.size(), kMaxLayers, "layers");
  rewrite(text_since(word), "");
  program_.varies_in_space = program_.starts_by_place = true;
}

void Reader::declare_table(std::string_view word) {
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

}  // namespace halocell::rules
