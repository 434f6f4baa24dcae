#include "base/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

namespace fs = std::filesystem;

std::vector<char*> null_ended(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

void add_own_variables(std::vector<std::string>& variables) {
  const std::vector<std::string> given = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view own = *entry;
    const auto replaces = [&](const std::string& other) { return other.starts_with(own.substr(0, own.find('=') + 1)); };
    if (std::ranges::none_of(given, replaces)) variables.emplace_back(own);
  }
}

/// Unlike a pipe, a socket can be written without a signal if its reader has gone.
bool send_all(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

int status_of(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const fs::path folder : split(is_path ? "" : environment("PATH").value_or("/usr/bin:/bin"), ":")) {
    const fs::path path = folder / name;
    if (::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) return fs::absolute(path);
  }
  return std::nullopt;
}

ProgramResult run_program(const fs::path& program, std::vector<std::string> arguments,
                          std::vector<std::string> variables, const std::function<void(const InputSink&)>& feed) {
  arguments.insert(arguments.begin(), program);
  add_own_variables(variables);
  const TemporaryFolder logs;
  const fs::path out = logs / "out";
  const fs::path err = logs / "err";
  std::array ends{-1, -1};
  if (feed && ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Failure("cannot start {}: {}", program.string(), error_text(errno));
  Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (feed) ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error = ::posix_spawn(&child, program.c_str(), &actions, nullptr, null_ended(arguments).data(),
                                  null_ended(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Failure("cannot start {}: {}", program.string(), error_text(error));
  theirs = Descriptor();
  std::exception_ptr thrown;
  try {
    if (feed) feed([&](std::string_view bytes) { return send_all(ours, bytes); });
  } catch (...) {
    thrown = std::current_exception();
  }
  ours = Descriptor();
  const int status = status_of(child);
  if (thrown) std::rethrow_exception(thrown);
  return {status == 0, read_file(out), read_file(err)};
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace halocell
