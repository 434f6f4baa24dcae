// The progress bar.
#include "cli/console.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>
#include <cstdlib>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kEraseLine = "\r\x1b[K";
constexpr unsigned short kColumns = 60;

class ProgressBar : public ProgramTest {
 protected:
  void SetUp() override {
    if (!screen_ || ::grantpt(screen_.get()) != 0 || ::unlockpt(screen_.get()) != 0) {
      GTEST_SKIP() << "there are no pseudo-terminals";
    }
    const winsize size{24, kColumns, 0, 0};
    ::ioctl(screen_.get(), TIOCSWINSZ, &size);
    terminal = ::ptsname(screen_.get());
  }

  /// All that the terminal has been sent so far.
  const std::string& shown() {
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = ::read(screen_.get(), bytes.data(), bytes.size())) > 0;) {
      shown_.append(bytes.data(), count);
    }
    return shown_;
  }

  /// Runs `work` with this process's standard error on the terminal.
  void on_terminal(const std::function<void()>& work) const {
    const Descriptor usual(::dup(STDERR_FILENO));
    ::dup2(Descriptor(::open(terminal.c_str(), O_WRONLY | O_NOCTTY)).get(), STDERR_FILENO);
    work();
    ::dup2(usual.get(), STDERR_FILENO);
  }

  std::string terminal;

 private:
  Descriptor screen_{::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
  std::string shown_;
};

TEST(ProgressLine, ShowsTheShareTheTimeLeftAndTheGenerations) {
  EXPECT_EQ(cli::format_progress(250, 1000, 125, 70), "[#####...............]  25%  2 min 05 s left  250/1000");
}

TEST(ProgressLine, NeverWrapsOnANarrowTerminal) {
  for (const int columns : {0, 1, 20, 50, 51, 79}) {
    EXPECT_LE(cli::format_progress(Index{1} << 60, Index{1} << 61, 1e9, columns).size(), columns);
  }
}

TEST_F(ProgressBar, IsRedrawnInPlaceOnATerminalOfAnyWidth) {
  const Process process =
      start("run --backend reference --threads 1 --size 99x99 --soup 0.5 --steps 1000000000 2>" + terminal);
  ASSERT_TRUE(eventually([&] { return occurrences(shown(), kEraseLine) >= 3; }));
  const std::string bars = shown().substr(shown().find(kEraseLine));
  EXPECT_THAT(bars, ContainsRegex(" 0% .* left  [0-9]+/1000"));
  EXPECT_THAT(bars, Not(HasSubstr("\n")));
  for (const std::string& line : split(bars, "\r")) EXPECT_LT(line.size(), kColumns + kEraseLine.size() - 1);
}

TEST_F(ProgressBar, MakesWayForAWarningAndIsGoneAtTheEnd) {
  on_terminal([&] {
    cli::Console console(cli::Console::Voice::kAll);
    const auto draw = [&](int bars) {
      eventually([&] {
        console.progress(5, 10);
        return occurrences(shown(), "5/10") >= bars;
      });
    };
    console.progress(0, 10);
    draw(1);
    console.warning("mind");
    draw(occurrences(shown(), "5/10") + 1);
    console.progress(10, 10);
    cli::print_message("end");
  });
  ASSERT_TRUE(eventually([&] { return shown().ends_with("end\r\n"); }));
  EXPECT_THAT(shown(), HasSubstr("5/10" + kEraseLine + "halocell: warning: mind"));
  EXPECT_THAT(shown(), EndsWith("5/10" + kEraseLine + "halocell: end\r\n"));
}

// These runs take a few times as long as the bar does to appear.
TEST_F(ProgressBar, StaysOutOfFilesAndQuietRuns) {
  const std::string run = "run --backend reference --threads 1 --size 1000x1000 --soup 0.5 --steps 25 ";
  const Outcome logged = halocell(run);
  EXPECT_EQ(logged.exit_code, 0);
  EXPECT_THAT(logged.err, Not(HasSubstr("\r")));
  EXPECT_EQ(halocell(run + "--quiet 2>" + terminal).exit_code, 0);
  EXPECT_EQ(shown(), "");
}

}  // namespace
}  // namespace halocell::test
