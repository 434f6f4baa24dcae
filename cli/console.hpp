// Notes, warnings and the progress bar on standard error, and results on standard output.
#pragma once

#include <halocell/messages.hpp>

#include <chrono>
#include <optional>

namespace halocell::cli {

class Console final : public api::Reporter {
 public:
  enum class Voice { kSilent, kWarnings, kAll };

  /// The bar is drawn only on a terminal.
  explicit Console(Voice voice);
  ~Console() override;

  void note(const std::string& text) override;
  void warning(const std::string& text) override;
  void progress(std::int64_t done, std::int64_t total) override;

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();

  Voice voice_;
  bool draws_bar_;
  bool bar_shown_ = false;
  /// The rate is measured from the first report on.
  std::optional<Clock::time_point> first_;
  std::int64_t first_done_ = 0;
  Clock::time_point drawn_ = Clock::now();
};

/// One line of at most `columns` characters.
std::string format_progress(std::int64_t done, std::int64_t total, double seconds_left, int columns);

void print_message(std::string_view text);
/// Throws if standard output does not take it.
void print_result(std::string_view text);

}  // namespace halocell::cli
