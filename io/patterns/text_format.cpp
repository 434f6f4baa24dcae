#include "io/patterns/text_format.hpp"

#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "io/patterns/macrocell.hpp"
#include "io/patterns/rle.hpp"
#include "io/patterns/text_reader.hpp"

namespace halocell::io {
namespace {

using Opener = std::unique_ptr<Pattern> (*)(const std::filesystem::path&);

bool has_only(std::string_view line, std::string_view marks) {
  return line.find_first_not_of(std::string(marks) + " \t") == std::string_view::npos;
}

bool has_any(std::string_view line, std::string_view marks) {
  return line.find_first_of(marks) != std::string_view::npos;
}

/// 0 if the line has anything but numbers.
std::size_t count_numbers(std::string_view line) {
  const std::vector<std::string> words = words_of(line.substr(0, line.find('#')));
  const auto is_number = [](const std::string& word) { return has_only(word, "+-0123456789"); };
  return std::ranges::all_of(words, is_number) ? words.size() : 0;
}

/// What comes before the first line of cells or RLE's header.
struct Preamble {
  /// The format that its lines point to, if any.
  Opener hint = nullptr;
  /// The line after it, in lower case. Empty at the file's end.
  std::string next_line;
};

Preamble read_preamble(const std::filesystem::path& path) {
  TextReader text(path);
  Preamble preamble;
  while (text.skip_to_ink() == '#' || text.peek() == '!') {
    const std::string line = text.get_line();
    if (value_of_key(line, "MCell")) return {open_mcell, ""};
    if (value_of_key(line, "CXRLE")) return {open_rle, ""};
    if (value_of_key(line, "L") || value_of_key(line, "GAME")) preamble.hint = open_mcell;
    if (value_of_key(line, "Life") || value_of_key(line, "P") || value_of_key(line, "R")) preamble.hint = open_life;
    if (line.front() == '!') preamble.hint = open_plaintext;
  }
  preamble.next_line = lower_case(trimmed(text.get_line()));
  return preamble;
}

/// Nothing if the contents do not tell.
Opener opener_by_contents(const Preamble& preamble) {
  const std::string& line = preamble.next_line;
  if (line.empty()) return preamble.hint;
  if (line.starts_with('x') && trimmed(line.substr(1)).starts_with('=')) return open_rle;
  if (line == "3d" || (line.starts_with("3d") && has_any(line, "="))) return open_rle3;
  if (is_dblife_commands(line)) return open_dblife;
  const std::size_t numbers = count_numbers(line);
  if (line.starts_with('[') || numbers == 5) return open_macrocell;
  if (has_only(line, ".*$") && has_any(line, "*") && has_any(line, "$")) return open_macrocell;
  if (numbers == 2) return open_life;
  if (has_only(line, std::string(kLiveMarks) + ".")) return preamble.hint == open_life ? open_life : open_plaintext;
  if (preamble.hint == open_plaintext) return has_only(line, "0123456789.o") ? open_dblife : open_plaintext;
  if (has_any(line, "$!")) return open_rle;
  if (has_only(line, "0123456789bo")) return open_rle;
  return preamble.hint;
}

/// What the file is, if it is well-known text of another kind.
std::optional<std::string_view> foreign_kind(const std::filesystem::path& path, const Preamble& preamble) {
  constexpr std::size_t kMacrocellNumbers = 5;
  const std::string& line = preamble.next_line;
  const std::string extension = pattern_extension(path);
  if (line.starts_with('<')) return kind_by_name(path).value_or("an XML file");
  if (line.starts_with('{') || line.starts_with("[[") || (line.starts_with('[') && extension == ".json"))
    return "a JSON file";
  const std::vector<std::string> words = words_of(replaced(line, ";", ","));
  const bool has_numbers = words.size() > 2 && std::ranges::all_of(words, [](const std::string& word) {
                             return parse_number<double>(word).has_value();
                           });
  const bool named_as_table = extension == ".csv" || extension == ".tsv";
  if (has_numbers && (words.size() != kMacrocellNumbers || named_as_table)) return "a table of numbers";
  return named_as_table && opener_by_contents(preamble) == nullptr ? kind_by_name(path) : std::nullopt;
}

Opener opener_by_name(const std::filesystem::path& path) {
  const std::string extension = pattern_extension(path);
  if (extension == ".cells") return open_plaintext;
  if (extension == ".l") return open_dblife;
  if (extension == ".lif" || extension == ".life") return open_life;
  if (extension == ".mcl") return open_mcell;
  return extension == ".mc" ? open_macrocell : open_rle;
}

}  // namespace

std::unique_ptr<Pattern> open_text_pattern(const std::filesystem::path& path) {
  const Preamble preamble = read_preamble(path);
  if (const auto kind = preamble.hint == nullptr ? foreign_kind(path, preamble) : std::nullopt) {
    throw InputError("{} is {}, and not a pattern. An array is read from a .npy file, as numpy.save writes it",
                     path.string(), *kind);
  }
  Opener open = opener_by_contents(preamble);
  // Its first count may come in any row.
  if (open == open_plaintext && preamble.hint == open_plaintext && pattern_extension(path) != ".cells")
    open = open_dblife;
  if (open == nullptr && preamble.next_line.empty()) throw InputError("{}: {}", path.string(), kNoPattern);
  return (open != nullptr ? open : opener_by_name(path))(path);
}

std::string pattern_extension(const std::filesystem::path& path) {
  const std::filesystem::path name = lower_case(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension();
}

}  // namespace halocell::io
