#include "compiler/ir/translation.hpp"

#include <sstream>

#include "base/text.hpp"

namespace halocell {
namespace {

constexpr std::string_view kTranslationMark = "// halocell: translated from the Python rule ";
constexpr std::string_view kOriginsMark = "// halocell: from each line here on, the line of Python and its file";

}  // namespace

std::optional<std::string> translated_name(std::string_view text) {
  constexpr std::size_t kLongestFunctionName = 64;
  if (!text.starts_with(kTranslationMark)) return std::nullopt;
  const std::string_view rest = text.substr(kTranslationMark.size(), kLongestFunctionName);
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::string(rest.begin(), std::ranges::find_if_not(rest, is_in_name)) + ".py";
}

std::string_view without_origins(std::string_view text) {
  const std::size_t mark = text.starts_with(kTranslationMark) ? text.rfind(kOriginsMark) : std::string_view::npos;
  if (mark == std::string_view::npos) return text;
  // Code that was added below them is part of the rule.
  const auto is_comment = [](const std::string& line) { return line.empty() || line.starts_with("//"); };
  return std::ranges::all_of(split(text.substr(mark), "\n"), is_comment) ? text.substr(0, mark) : text;
}

std::optional<FieldProgram::Place> origin_of(std::string_view text, int line) {
  std::istringstream origins(std::string(text.substr(without_origins(text).size())));
  std::optional<FieldProgram::Place> found;
  std::string word;
  std::getline(origins, word);
  FieldProgram::Place place;
  for (int first = 0; origins >> word >> first >> place.line >> std::ws && first <= line;) {
    std::getline(origins, place.header);
    found = place;
  }
  return found;
}

}  // namespace halocell
