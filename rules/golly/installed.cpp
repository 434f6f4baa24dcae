#include "rules/golly/installed.hpp"

#include "base/text.hpp"

namespace halocell::rules {

std::vector<std::filesystem::path> installed_rule_folders() {
  std::vector<std::filesystem::path> folders{"/usr/local/share/golly/Rules", "/usr/share/golly/Rules"};
  if (const std::optional<std::string> home = environment("HOME"))
    folders.insert(folders.begin(), std::filesystem::path(*home) / ".golly/Rules");
  if (const std::optional<std::string> list = environment("HALOCELL_GOLLY_RULES")) {
    const std::vector<std::string> named = split(*list, ":");
    folders.assign(named.begin(), named.end());
  }
  std::erase_if(folders, [](const std::filesystem::path& folder) {
    std::error_code ignored;
    return !std::filesystem::is_directory(folder, ignored);
  });
  return folders;
}

}  // namespace halocell::rules
