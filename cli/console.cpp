#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>
#include <utility>

#include "cli/flags.hpp"

namespace halocell::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

double seconds_since(std::chrono::steady_clock::time_point moment) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - moment).count();
}

int terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(Voice voice) : voice_(voice), draws_bar_(voice == Voice::kAll && ::isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::note(const std::string& text) {
  erase_bar();
  if (voice_ == Voice::kAll) print_message(text);
}

void Console::warning(const std::string& text) {
  erase_bar();
  if (voice_ != Voice::kSilent) print_message("warning: " + text);
}

void Console::progress(std::int64_t done, std::int64_t total) {
  constexpr double kDrawEverySeconds = 0.1;
  if (!draws_bar_) return;
  if (done == total) return erase_bar();
  if (!first_ || done == 0) {
    first_ = Clock::now();
    first_done_ = done;
  }
  if (done == first_done_ || seconds_since(drawn_) < kDrawEverySeconds) return;
  drawn_ = Clock::now();
  const double left =
      seconds_since(*first_) * static_cast<double>(total - done) / static_cast<double>(done - first_done_);
  std::fputs((kEraseLine + format_progress(done, total, left, terminal_columns() - 1)).c_str(), stderr);
  bar_shown_ = true;
}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs(kEraseLine, stderr);
}

std::string format_progress(std::int64_t done, std::int64_t total, double seconds_left, int columns) {
  constexpr int kLongestBar = 30;
  constexpr int kWordsColumns = 50;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  const int length = std::clamp(columns - kWordsColumns, 0, kLongestBar);
  const std::string bar(static_cast<std::size_t>(share * length), '#');
  const std::string line = fmt::format("[{:.<{}}] {:3}%  {} left  {}/{}", bar, length, static_cast<int>(100 * share),
                                       api::describe_seconds(seconds_left), done, total);
  return line.substr(0, columns);
}

void print_message(std::string_view text) { std::fputs(fmt::format("halocell: {}\n", text).c_str(), stderr); }

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw bad_input("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

}  // namespace halocell::cli
