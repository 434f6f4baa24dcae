// Finds the command, starts MPI if it is wanted, and turns every exception into a message and an exit code.
#include <csignal>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "comm/mpi_session.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::cli {
namespace {

constexpr int kBadInput = 2;
constexpr int kFailed = 1;
constexpr int kStoppedEarly = 75;  // EX_TEMPFAIL

std::string overview(const std::vector<Command>& commands) {
  std::string text = "Usage: halocell COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text + fmt::format("\nExamples:\n{}\n'halocell COMMAND --help' lists a command's options.\n",
                            commands.front().examples);
}

std::string help(const Command& command) {
  return fmt::format("Usage: halocell {} [OPTIONS]\n{}\n{}\nExamples:\n{}", command.name, command.summary,
                     format_help(command.options), command.examples);
}

/// The command line, understood: either a text to print or a command to run.
struct Invocation {
  std::string text;
  std::optional<Command> command;
  Settings settings;
  bool wants_mpi = false;
  double stall_seconds = 0;
};

Invocation understand(const std::vector<std::string>& arguments) {
  const std::vector<Command> commands{run_command(),    calibrate_command(), predict_command(), validate_command(),
                                      submit_command(), scaling_command(),   sweep_command(),   status_command(),
                                      gather_command(), check_command(),     rules_command(),   tune_command(),
                                      bench_command(),  info_command()};
  if (arguments.empty()) throw InputError("no command was given\n\n{}", trimmed(overview(commands)));
  const std::string& word = arguments.front();
  const auto command = std::ranges::find(commands, word, &Command::name);
  Invocation invocation;
  if (word == "--help" || word == "-h" || word == "help") {
    const auto topic = std::ranges::find(commands, arguments.back(), &Command::name);
    invocation.text = topic != commands.end() ? help(*topic) : overview(commands);
  } else if (word == "--version") {
    invocation.text = "halocell " HALOCELL_VERSION "\n";
  } else if (command == commands.end()) {
    throw InputError("unknown command {} ('halocell --help' lists them)", in_quotes(word));
  } else if (invocation.settings = {command->options, {arguments.begin() + 1, arguments.end()}};
             invocation.settings.has("help")) {
    invocation.text = help(*command);
  } else {
    invocation.command = *command;
    invocation.wants_mpi = command->uses_devices && read_transport(invocation.settings).kind == TransportKind::kMpi;
    invocation.stall_seconds = read_stall_seconds(invocation.settings);
  }
  return invocation;
}

/// An error that all ranks know of is told once. Any other must take the rest of them down.
int report(const std::exception& error, const MpiSession& session) {
  const World& world = session.world();
  const int code = dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailed;
  if (world.size() == 1 || dynamic_cast<const SharedByAllRanks*>(&error) != nullptr) {
    if (world.is_root()) print_message(error.what());
    return code;
  }
  print_message(fmt::format("rank {} ends the job: {}", world.rank(), error.what()));
  session.abort(code);
}

int run_program(const std::vector<std::string>& arguments) {
  const Stopwatch started;
  Invocation invocation;
  std::exception_ptr misunderstood;
  try {
    invocation = understand(arguments);
  } catch (const InputError&) {
    misunderstood = std::current_exception();  // Told once the ranks can agree on who tells it.
  }
  // Before MPI starts, which on a large job takes long enough for a signal to come.
  if (invocation.command && invocation.command->name == "run" && invocation.settings.has("checkpoint")) {
    catch_stop_signals();
  }
  const MpiSession session(invocation.wants_mpi || started_by_launcher());
  const World& world = session.world();
  try {
    world.set_stall_deadline(invocation.stall_seconds);
    world.agree([&] {
      if (misunderstood) std::rethrow_exception(misunderstood);
      if (world.is_root()) print_result(invocation.text);
    });
    if (invocation.command && invocation.command->uses_devices && world.size() == 1 && launched_processes() > 1) {
      Console(voice_for(world, false))
          .warning(fmt::format("MPI did not join the {} processes, so each does all the work alone: use this MPI's own "
                               "mpirun, or srun --mpi=pmix",
                               launched_processes()));
    }
    if (invocation.command) invocation.command->run(invocation.settings, world, started);
    return 0;
  } catch (const StoppedEarly&) {
    return kStoppedEarly;
  } catch (const std::exception& error) {
    return report(error, session);
  }
}

}  // namespace
}  // namespace halocell::cli

int main(int argc, char** argv) {
  // A closed pipe or a file-size limit is then an error from write(), with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // These parts of Open MPI make files of their own beside a checkpoint, which has no use for them.
  ::setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 0);
  try {
    return halocell::cli::run_program({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    halocell::cli::print_message(error.what());
    return halocell::cli::kFailed;
  }
}
