// Sets a C++ rule's own headers into its text.
#include <set>

#include "base/error.hpp"
#include "base/file_kind.hpp"
#include "base/text.hpp"
#include "rules/cpp/program_reader.hpp"

namespace halocell::rules {
namespace {

struct Inclusion {
  std::filesystem::path folder;
  const std::function<std::string(const std::filesystem::path&)>& read;
  std::set<std::filesystem::path> seen;
  std::string text = {};

  /// `name` counts from the rule's folder.
  void add(const std::filesystem::path& name, bool is_header) {
    constexpr std::size_t kMaxHeaders = 64;
    const std::string path = (folder / name).string();
    const std::string bytes = read(path);
    if (text.size() + bytes.size() > kMaxProgramBytes)
      throw InputError("{} is past the limit of 1 MB for a C++ rule", path);
    check_is_text(bytes, path);
    const std::string own = plain_text(bytes);
    const char* copied = own.data();
    for (const CppToken& token : cpp_tokens(own)) {
      const std::vector<CppToken> words =
          token.kind == CppToken::kDirective ? cpp_tokens(token.text.substr(1)) : std::vector<CppToken>{};
      const bool is_once = is_header && words.size() == 2 && words[0].text == "pragma" && words[1].text == "once";
      const bool includes =
          words.size() == 2 && words[0].text == "include" && words[1].text.size() > 2 && words[1].text.starts_with('"');
      if (!is_once && !includes) continue;
      text.append(std::exchange(copied, token.text.data() + token.text.size()), token.text.data());
      const std::filesystem::path header =
          (name.parent_path() / words[1].text.substr(1, words[1].text.size() - 2)).lexically_normal();
      if (is_once || !seen.insert(header).second) continue;
      if (seen.size() > kMaxHeaders + 1)
        throw InputError("{} is past the limit of {} headers for a C++ rule", path, kMaxHeaders);
      text += fmt::format("\n{}1 {}\n", kLineMark, header.string());
      add(header, true);
      text += fmt::format("\n{}{} {}\n", kLineMark, token.line, is_header ? name.string() : "");
    }
    text.append(copied, own.data() + own.size());
  }
};

}  // namespace

std::string with_headers(const std::filesystem::path& file,
                         const std::function<std::string(const std::filesystem::path&)>& read) {
  Inclusion inclusion{file.parent_path(), read, {file.filename()}};
  inclusion.add(file.filename(), false);
  return inclusion.text;
}

}  // namespace halocell::rules
