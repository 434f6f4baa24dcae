#include "jobs/local/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::jobs {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

Child::Child(std::vector<std::string> words, std::vector<std::string> variables, const std::filesystem::path& log) {
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> settings = pointers_to(variables);
  const std::filesystem::path folder = log.parent_path();
  // OpenMP may have bound this thread to a single core.
  std::array<cpu_set_t, 8> cpus{};
  for (const int cpu : allowed_cpus()) CPU_SET_S(cpu, sizeof cpus, cpus.data());
  const Descriptor input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!output) throw Failure("cannot write {}: {}", log.string(), error_text(errno));

  const pid_t parent = ::getpid();
  // Between the fork and the exec, this process's own handler would swallow a signal.
  const simulation::HeldStopSignals held;
  id_ = ::fork();
  if (id_ < 0) throw Failure("cannot start {}: {}", words.front(), error_text(errno));
  if (id_ > 0) return;
  ::signal(SIGTERM, SIG_DFL);
  sigset_t none{};
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::sched_setaffinity(0, sizeof cpus, cpus.data());
  if (::prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && ::getppid() == parent && ::chdir(folder.c_str()) == 0 &&
      ::dup2(input.get(), STDIN_FILENO) >= 0 && ::dup2(output.get(), STDOUT_FILENO) >= 0 &&
      ::dup2(output.get(), STDERR_FILENO) >= 0)
    ::execve(arguments.front(), arguments.data(), settings.data());
  constexpr int kCouldNotStart = 127;
  ::_exit(kCouldNotStart);
}

Child::~Child() {
  ask_to_stop();
  while (!exit_code_ && ::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Child::ask_to_stop() const {
  if (!exit_code_) ::kill(id_, SIGTERM);
}

std::optional<int> Child::exit_code() {
  int status = 0;
  const pid_t ended = exit_code_ ? 0 : ::waitpid(id_, &status, WNOHANG);
  if (ended == 0) return exit_code_;
  exit_code_ = WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
  if (ended < 0) throw Failure("cannot tell how process {} ended, since SIGCHLD is ignored", id_);
  return exit_code_;
}

}  // namespace halocell::jobs
