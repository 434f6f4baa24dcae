// Starts halocell as a user does: from a shell, in a folder of its own, alone or under mpirun.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include <functional>
#include <optional>

#include "base/files.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {

/// Longer than any sound run of an ordinary test takes on a busy machine.
inline constexpr double kPatienceSeconds = 180;

struct Launch {
  /// 0 starts it without mpirun.
  int ranks = 0;
  /// Shell commands that each process runs first, as "ulimit -f 8". $rank is its rank.
  std::string prelude;
  double patience_seconds = kPatienceSeconds;
};

/// A prelude under which NCCL takes ranks on one GPU for ranks on several hosts.
inline const std::string kNcclOnOneGpu = "export NCCL_HOSTID=test-rank-$rank NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1";

struct Outcome {
  /// As a shell gives it: over 128 after a signal.
  int exit_code = 0;
  std::string out;
  std::string err;

  /// Throws unless the run succeeded and its standard output is one JSON value.
  nlohmann::json json() const;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

int occurrences(const std::string& text, const std::string& words);

bool eventually(const std::function<bool()>& holds, double patience_seconds = kPatienceSeconds);

/// A shell command under way. It is ended if it outlives this.
class Process {
 public:
  Process(const std::filesystem::path& folder, const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// False if it ends without having written these words to standard error.
  bool wait_until_it_says(const std::string& words);
  /// Only for a process that ProgramTest started, once it has said something.
  void signal_rank(int rank, int signal) const;
  /// Throws if it hangs.
  Outcome finish(double patience_seconds = kPatienceSeconds);

 private:
  bool has_ended();

  TemporaryFolder logs_;
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

/// The program is the one that was built, or $HALOCELL_PROGRAM. mpirun comes from PATH.
class ProgramTest : public ::testing::Test {
 protected:
  /// As a shell word.
  static std::string program();

  /// `arguments` are shell words, and may redirect.
  Process start(const std::string& arguments, const Launch& launch = {}) const;
  Outcome halocell(const std::string& arguments, const Launch& launch = {}) const;
  Outcome shell(const std::string& command) const;

  /// Exit code 2, nothing on standard output, and these words once on standard error.
  void expect_refusal(const std::string& arguments, const std::string& words, const Launch& launch = {}) const;

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const { return read_file(path(name)); }
  /// Sorted, hidden ones included.
  std::vector<std::string> files() const;

 private:
  TemporaryFolder folder_;
};

}  // namespace halocell::test
