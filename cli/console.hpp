// Notes, warnings and the progress bar on standard error, and results on standard output.
#pragma once

#include <optional>

#include "base/stopwatch.hpp"
#include "comm/world.hpp"
#include "simulation/reporter.hpp"

namespace halocell::cli {

class Console final : public Reporter {
 public:
  enum class Voice { kSilent, kWarnings, kAll };

  /// The bar is drawn only on a terminal.
  explicit Console(Voice voice);
  ~Console() override;

  void note(const std::string& text) override;
  void warning(const std::string& text) override;
  void progress(Index done, Index total) override;

 private:
  void erase_bar();

  Voice voice_;
  bool draws_bar_;
  bool bar_shown_ = false;
  /// The rate is measured from the first report on.
  std::optional<Stopwatch> since_first_;
  Index first_done_ = 0;
  Stopwatch since_drawing_;
};

/// Only the first rank speaks.
Console::Voice voice_for(const World& world, bool quiet);

/// One line of at most `columns` characters.
std::string format_progress(Index done, Index total, double seconds_left, int columns);

void print_message(std::string_view text);
/// Throws InputError if standard output does not take it.
void print_result(std::string_view text);

}  // namespace halocell::cli
