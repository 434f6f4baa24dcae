#include "jobs/slurm/quoting.hpp"

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::jobs {
namespace {

bool is_alphanumeric_or(char c, std::string_view others) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
}

bool needs_no_quotes(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_alphanumeric_or(c, "%+,-./:=@_"); });
}

}  // namespace

void check_one_line(std::string_view text) {
  if (text.find('\n') != std::string_view::npos) {
    throw InputError("{} has a newline in it, which a batch script cannot hold", in_quotes(text));
  }
}

std::string shell_word(std::string_view text) {
  check_one_line(text);
  if (needs_no_quotes(text)) return std::string(text);
  return fmt::format("'{}'", replaced(text, "'", R"('\'')"));
}

std::string directive_word(std::string_view text) {
  check_one_line(text);
  if (needs_no_quotes(text)) return std::string(text);
  return (std::ostringstream() << std::quoted(text)).str();
}

std::string plain_name(std::string_view text, std::size_t longest) {
  std::string name(text.substr(0, longest));
  std::ranges::replace_if(
      name, [](char c) { return !is_alphanumeric_or(c, ".-"); }, '_');
  return name;
}

}  // namespace halocell::jobs
