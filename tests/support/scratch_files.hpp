// Files and environment variables that last as long as a test.
#pragma once

#include <cstdlib>
#include <fstream>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"

namespace halocell::test {

class ScratchFiles : public TemporaryFolder {
 public:
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  std::set<std::string> names(const std::filesystem::path& folder = ".") const {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(*this / folder)) found.insert(entry.path().filename());
    return found;
  }
};

/// halocell takes an empty variable for an unset one.
class VariableOverride {
 public:
  VariableOverride(const char* name, const std::string& value) : name_(name), before_(environment(name)) {
    ::setenv(name, value.c_str(), 1);
  }
  VariableOverride(const VariableOverride&) = delete;
  VariableOverride& operator=(const VariableOverride&) = delete;
  ~VariableOverride() { before_ ? ::setenv(name_, before_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace halocell::test
