// Where an installed Golly keeps its rule files.
#pragma once

#include <filesystem>
#include <vector>

namespace halocell::rules {

/// Those that exist, the user's own first. HALOCELL_GOLLY_RULES names others instead, with colons between them.
std::vector<std::filesystem::path> installed_rule_folders();

}  // namespace halocell::rules
