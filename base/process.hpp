// Starts other programs, with no shell between.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocell {

/// On the PATH, unless the name has a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

struct ProgramResult {
  bool succeeded = false;
  std::string out;
  std::string err;
};

/// Sends bytes to a program's standard input. False once it has stopped reading.
using InputSink = std::function<bool(std::string_view bytes)>;

/// Waits for it to end. `variables`, as NAME=VALUE, win over this process's own. Throws Failure if it cannot start.
ProgramResult run_program(const std::filesystem::path& program, std::vector<std::string> arguments,
                          std::vector<std::string> variables = {},
                          const std::function<void(const InputSink&)>& feed = {});

std::string host_name();

}  // namespace halocell
