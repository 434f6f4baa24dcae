// From the public specs to what the library works with, and from its errors to the public one. All here throw
// InputError.
#pragma once

#include <halocell/model.hpp>

#include "base/text.hpp"
#include "comm/world.hpp"
#include "model/scaling.hpp"
#include "simulation/options/run_options.hpp"
#include "simulation/run.hpp"

namespace halocell::api {

struct Ranks {
  comm::World world;
};

bool mpi_is_running();
Reporter& or_silence(Reporter* reporter);

/// What an observer threw, on its way out.
struct UsersException {
  std::exception_ptr thrown;
};

template <class Work>
auto in_users_code(const Work& work) {
  try {
    return work();
  } catch (...) {
    throw UsersException{
        std::current_exception()};  // NOLINT(bugprone-std-exception-baseclass): nothing on its way may catch it.
  }
}

template <class Work>
auto translating_errors(int ranks, const Work& work) {
  try {
    return work();
  } catch (const UsersException& passing) {
    std::rethrow_exception(passing.thrown);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    throw Error(error.what(), known != nullptr && known->is_bad_input() && !tells_of_passing_fault(error.what()),
                ranks == 1 || dynamic_cast<const comm::SharedByAllRanks*>(&error) != nullptr);
  }
}

/// The body of a collective call. `work` takes the world and the reporter.
template <class Work>
auto on_ranks(const Context& context, const std::optional<double>& stall_seconds, const Work& work) {
  const comm::World& world = context.communicator.ranks().world;
  if (stall_seconds) world.set_stall_deadline(*stall_seconds);
  return translating_errors(world.size(), [&] { return work(world, or_silence(context.reporter)); });
}

/// `flags` are the spec's own, from to_flags() or checked_flags(). They tell where each value came from.
simulation::ProblemRequest request_of(const Problem& problem, const Flags& flags);
halocell::Layout layout_of(const Layout& layout, const Flags& flags, const halocell::Problem& problem);
std::optional<DeviceKind> kind_of(Backend backend);
simulation::DeviceRequest devices_of(const Layout& layout);
TransportChoice transport_of(const Layout& layout);

/// For a forecast or a tuning, where the cells make no difference and so may be left out.
simulation::Setup setup_to_time(const Problem& problem, const Flags& flags);

/// From the flags of machine_options().
/// The user's misses are many small files, which only a process that gives a range should read.
std::optional<model::Machine> machine_of(const Assumptions& assumptions, const Flags& flags, bool with_misses);
/// The same, with this user's tuned configs. It must be there, and be of the back end.
model::Machine required_machine(const Assumptions& assumptions, const Flags& flags, Backend backend);
/// Unless `whole_nodes`, or it says so itself, a node has one rank.
model::Allocation allocation_of(const Allocation& nodes, bool whole_nodes, const Layout& layout,
                                const model::Machine& machine);

std::vector<RulePointer> rules_of(const Rules& given, const Flags& flags);
rules::RuleOptions rule_options_of(const std::vector<std::filesystem::path>& rule_dirs,
                                   const std::map<std::string, double>& parameters);
/// Adds the files of those rules that have one.
std::vector<std::filesystem::path> with_rule_files(std::vector<std::filesystem::path> files,
                                                   const std::vector<RulePointer>& rules);

}  // namespace halocell::api
