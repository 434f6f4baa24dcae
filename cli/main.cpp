// Finds the command, starts MPI if it is wanted, and turns every exception into a message and an exit code.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace halocell::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text = "Usage: halocell COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text + fmt::format("\nExamples:\n{}\n'halocell COMMAND --help' lists a command's options.\n",
                            commands.front().examples);
}

std::string help(const Command& command) {
  return fmt::format("Usage: halocell {} [OPTIONS]{}\n{}\n{}\nExamples:\n{}", command.name,
                     command.passes_on ? " -- OPTIONS-OF-RUN" : "", command.summary, format_help(command.options()),
                     command.examples);
}

Task printing(const std::string& text) {
  return {.work = [text](const api::Context& /*context*/) { return api::Report{text}; }, .is_solitary = true};
}

/// `arguments` are those that follow its name.
Task understand(const Command& command, const Arguments& arguments) {
  const auto own_end = command.passes_on ? std::ranges::find(arguments, "--") : arguments.end();
  const char* advice = command.passes_on && own_end == arguments.end() ? "a run's own flags follow --, and " : "";
  const api::Flags flags = parse_flags(command.options(), {arguments.begin(), own_end}, advice);
  if (api::find_flag(flags, "help") != nullptr) return printing(help(command));
  return command.understand(flags, {own_end + (own_end != arguments.end() ? 1 : 0), arguments.end()});
}

Task understand(const Arguments& arguments) {
  const std::vector<Command> all = commands();
  if (arguments.empty()) {
    const std::string text = overview(all);
    throw bad_input("no command was given\n\n" + text.substr(0, text.size() - 1));
  }
  const std::string& word = arguments.front();
  if (word == "--help" || word == "-h" || word == "help") {
    const auto topic = std::ranges::find(all, arguments.back(), &Command::name);
    return printing(topic != all.end() ? help(*topic) : overview(all));
  }
  if (word == "--version") return printing("halocell " + api::version() + "\n");
  for (const Command& command : workload_commands()) {
    if (arguments.size() > 1 && command.name == word + " " + arguments[1])
      return understand(command, {arguments.begin() + 2, arguments.end()});
  }
  const auto command = std::ranges::find(all, word, &Command::name);
  if (command == all.end())
    throw bad_input(fmt::format("unknown command {} ('halocell --help' lists them)", api::describe_text(word)));
  return understand(*command, {arguments.begin() + 1, arguments.end()});
}

/// An error that all ranks know of is told once. Any other must take the rest of them down.
int report(const std::exception& error, const std::optional<api::Launch>& launch) {
  const api::Communicator ranks = launch ? launch->communicator() : api::Communicator();
  const auto* known = dynamic_cast<const api::Error*>(&error);
  const int code = known != nullptr && known->is_bad_input() ? kBadInput : kFailed;
  if (!launch || ranks.size() == 1 || (known != nullptr && known->is_on_all_ranks())) {
    if (ranks.rank() == 0) print_message(error.what());
    return code;
  }
  print_message(fmt::format("rank {} ends the job: {}", ranks.rank(), error.what()));
  launch->abort(code);
}

int carry_out(const Task& task, const std::optional<std::string>& unjoined, api::Context context) {
  const api::Communicator& ranks = context.communicator;
  using enum Console::Voice;
  Console console(ranks.rank() != 0 ? kSilent : api::is_on(task.flags, "quiet") ? kWarnings : kAll);
  context.reporter = &console;
  if (unjoined && (task.must_join || std::getenv("HALOCELL_MUST_JOIN") != nullptr)) throw bad_input(*unjoined);
  if (unjoined && task.exchanges) console.warning(*unjoined);
  const Result result = task.work(context);
  const api::Report& report = result.report;
  const bool is_stop = report.failure && result.failure_code == kStoppedEarly;
  ranks.on_root([&] {
    print_result(api::is_on(task.flags, "json") ? report.json : report.text);
    if (!report.failure) return;
    if (!is_stop) throw api::Error(*report.failure, result.failure_code == kBadInput, true);
    print_message(*report.failure);
  });
  return is_stop ? kStoppedEarly : 0;
}

int run_program(const Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  Task task;
  std::exception_ptr misunderstood;
  try {
    task = understand(arguments);
  } catch (const api::Error&) {
    misunderstood = std::current_exception();  // Told once the ranks can agree on who tells it.
  }

  // Before MPI starts, which on a large job takes long enough for a signal to come.
  if (task.has_checkpoints) api::catch_stop_signals();
  if (task.is_solitary && !api::Launch::is_first_process()) return 0;
  std::optional<api::Launch> launch;
  try {
    if (!task.is_solitary)
      launch.emplace(task.needs_mpi, api::is_on(task.flags, "mpi-device-buffers"),
                     task.stall_seconds.value_or(api::Launch::kStallSeconds));
    const api::Communicator ranks = launch ? launch->communicator() : api::Communicator();
    ranks.agree([&] {
      if (misunderstood) std::rethrow_exception(misunderstood);
    });
    return carry_out(task, launch ? launch->warning() : std::nullopt, {.communicator = ranks, .started = started});
  } catch (const std::exception& error) {
    return report(error, launch);
  }
}

}  // namespace
}  // namespace halocell::cli

int main(int argc, char** argv) {
  // A closed pipe or a file-size limit is then an error from write(), with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If the parent ignores it, the exit codes of this program's own children are lost.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return halocell::cli::run_program({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    halocell::cli::print_message(error.what());
    return halocell::cli::kFailed;
  }
}
