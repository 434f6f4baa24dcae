// What the library tells its caller: errors, notes, progress and reports.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace halocell::api {

std::string version();

/// All that the library throws. What an Observer throws passes through as it is.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, bool bad_input, bool on_all_ranks)
      : std::runtime_error(message), bad_input_(bad_input), on_all_ranks_(on_all_ranks) {}

  /// Or else the machine or a library failed.
  bool is_bad_input() const { return bad_input_; }
  /// If not, the others may be waiting for this rank, and the caller should abort the communicator.
  bool is_on_all_ranks() const { return on_all_ranks_; }

 private:
  bool bad_input_;
  bool on_all_ranks_;
};

/// Thrown on every rank once Reporter::wants_interrupt() has held on any. A Simulation is left at a whole generation,
/// and can go on.
class Interrupted : public Error {
 public:
  explicit Interrupted(const std::string& message) : Error(message, false, true) {}
};

/// Silent unless overridden. All ranks hear the same, so one should tell it.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void note(const std::string& /*text*/) {}
  virtual void warning(const std::string& /*text*/) {}
  /// Called often, and last with done == total.
  virtual void progress(std::int64_t /*done*/, std::int64_t /*total*/) {}
  /// Asked some twenty times a second during long work, on the caller's thread. It must not throw.
  virtual bool wants_interrupt() { return false; }
};

/// A result, as the program prints it.
struct Report {
  std::string text;
  /// With --json.
  std::string json;
  /// Set where there is a result but no success, as after a check that found a fault.
  std::optional<std::string> failure;
};

/// As the library's own messages word them: "2 min 05 s", and a user's text in quotes and cut short.
std::string describe_seconds(double seconds);
std::string describe_text(std::string_view text);

}  // namespace halocell::api

#pragma GCC visibility pop
