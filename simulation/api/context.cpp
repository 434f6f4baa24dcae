// Implements <halocell/context.hpp> and <halocell/messages.hpp>.
#include <cstdlib>

#include "base/stall_guard.hpp"
#include "comm/mpi_session.hpp"
#include "simulation/api/translation.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::api {
namespace {

/// Freeing a communicator needs MPI, so one that outlives that is left to the end of the process.
std::shared_ptr<const Ranks> shared_ranks(comm::World world) {
  return {new Ranks{std::move(world)}, [](const Ranks* ranks) {
            if (!ranks->world.has_mpi() || mpi_is_running()) delete ranks;
          }};
}

}  // namespace

std::string version() { return HALOCELL_VERSION; }
std::string describe_seconds(double seconds) { return format_seconds(seconds); }
std::string describe_text(std::string_view text) { return in_quotes(text); }

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

Communicator::Communicator() : ranks_(shared_ranks({})) {}

#if HALOCELL_WITH_MPI
Communicator::Communicator(MPI_Comm communicator) {
  if (!mpi_is_running())
    throw InputError("a simulation on a communicator needs MPI to be initialised, and not finalised");
  if (communicator == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  ranks_ = shared_ranks(comm::World(communicator));
}
#endif

int Communicator::rank() const { return ranks_->world.rank(); }
int Communicator::size() const { return ranks_->world.size(); }

void Communicator::agree(const std::function<void()>& work) const {
  translating_errors(size(), [&] { ranks_->world.agree(work); });
}

void Communicator::on_root(const std::function<void()>& work) const {
  translating_errors(size(), [&] { ranks_->world.on_root(work); });
}

void catch_stop_signals() { simulation::catch_stop_signals(); }

struct Launch::State {
  std::optional<comm::MpiSession> session;
  bool has_deadline = false;

  /// MPI blocks in both, and on many nodes it takes its time.
  void start_or_end(const char* what, const std::function<void()>& work) const {
    constexpr double kSlackSeconds = 30;
    std::optional<Blocking> blocking;
    if (has_deadline) blocking.emplace(what, 2, kSlackSeconds);
    work();
  }
};

Launch::Launch(bool needs_mpi, std::optional<bool> mpi_device_buffers, std::optional<double> stall_seconds)
    : state_(std::make_unique<State>()) {
  // These parts of Open MPI make files of their own beside a checkpoint, which has no use for them.
  ::setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 0);
  // With 1, Cray's MPI aborts a program that lacks its GPU library. With 0, it crashes on a GPU's memory.
  if (mpi_device_buffers) ::setenv("MPICH_GPU_SUPPORT_ENABLED", *mpi_device_buffers ? "1" : "0", 1);
  start_stall_guard();
  set_stall_guard_deadline(stall_seconds.value_or(kStallSeconds));
  state_->has_deadline = stall_seconds.has_value();
  translating_errors(
      1, [&] { state_->start_or_end("the other ranks to start MPI", [&] { state_->session.emplace(needs_mpi); }); });
  state_->session->world().set_stall_deadline(stall_seconds.value_or(kStallSeconds));
}

Launch::~Launch() {
  state_->start_or_end("the other ranks to end MPI", [&] { state_->session.reset(); });
}

Communicator Launch::communicator() const {
  Communicator communicator;
  communicator.ranks_ = shared_ranks(state_->session->world());
  return communicator;
}

std::optional<std::string> Launch::warning() const {
  if (state_->session->world().size() > 1 || comm::launched_processes() <= 1) return std::nullopt;
  return fmt::format(
      "MPI did not join the {} processes, so each would do all the work alone: use this MPI's own mpirun, or give "
      "srun the --mpi that suits it ('srun --mpi=list' has them, and a site file takes it as 'mpi')",
      comm::launched_processes());
}

bool Launch::is_first_process() { return comm::launched_rank() == 0; }

void Launch::abort(int exit_code) const { state_->session->abort(exit_code); }

}  // namespace halocell::api
