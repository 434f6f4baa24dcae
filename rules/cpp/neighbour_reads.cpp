// How much of its neighbours a C++ rule reads, as far as its text tells.
#include <algorithm>
#include <cmath>

#include "rules/cpp/program_reader.hpp"

namespace halocell::rules {
namespace {

using Tokens = std::span<const CppToken>;

bool starts_with(Tokens tokens, std::initializer_list<std::string_view> words) {
  return tokens.size() >= words.size() && std::ranges::equal(tokens.first(words.size()), words, {}, &CppToken::text);
}

bool starts_repetition(Tokens tokens) {
  return starts_with(tokens, {"for"}) || starts_with(tokens, {"while"}) || starts_with(tokens, {"[", "&"}) ||
         starts_with(tokens, {"[", "="});
}

int values_of(const Fields& fields) {
  int values = 0;
  for (const Field& field : fields) values += field.elements();
  return values;
}

/// By what follows an at(...): the whole cell, a whole array, or one value.
int values_taken(Tokens rest, const Fields& fields) {
  if (rest.size() < 2 || rest[0].text != ".") return values_of(fields);
  const auto field = std::ranges::find(fields, rest[1].text, &Field::name);
  return field == fields.end() || starts_with(rest.subspan(2), {"["}) ? 1 : field->elements();
}

double values_read(Tokens tokens, const Fields& fields) {
  double reads = 0;
  std::vector<bool> brackets;            // For each that is open, whether it is a neighbour's at().
  std::vector<std::size_t> repetitions;  // For each that is open, the brackets around it.
  for (bool neighbour = false; !tokens.empty(); tokens = tokens.subspan(1)) {
    const std::string_view word = tokens.front().text;
    if (word == "(" || word == "{") brackets.push_back(neighbour);
    neighbour = starts_with(tokens, {"at", "("}) && !starts_with(tokens, {"at", "(", "0", ",", "0", ")"});
    if ((word == ")" || word == "}") && !brackets.empty()) {
      if (brackets.back())
        reads += std::pow(values_of(fields), repetitions.size()) * values_taken(tokens.subspan(1), fields);
      brackets.pop_back();
    }
    while ((word == ";" || word == "}") && !repetitions.empty() && repetitions.back() >= brackets.size())
      repetitions.pop_back();
    if (starts_repetition(tokens)) repetitions.push_back(brackets.size());
  }
  return reads;
}

}  // namespace

double reads_of_a_value(Tokens phases, Tokens macros, const Fields& fields) {
  return values_read(phases, fields) / values_of(fields) + values_read(macros, fields);
}

}  // namespace halocell::rules
