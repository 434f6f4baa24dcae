// A program that runs beside this one, and never outlives it for long.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocell::jobs {

/// It gets SIGTERM when this is destroyed, which then waits for it, or when the thread that started it dies.
class Child {
 public:
  /// Added to a signal's number, as by a shell.
  static constexpr int kSignalled = 128;

  /// `words` start with the program's path. `variables`, as NAME=VALUE, win over this process's own. It runs in the
  /// folder of `log`, and adds its output to that. Throws Failure.
  Child(std::vector<std::string> words, std::vector<std::string> variables, const std::filesystem::path& log);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t id() const { return id_; }
  void ask_to_stop() const;
  /// Nothing while it runs.
  std::optional<int> exit_code();

 private:
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace halocell::jobs
