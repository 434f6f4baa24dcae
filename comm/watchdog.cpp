#include "comm/watchdog.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "base/text.hpp"
#include "comm/communicator.hpp"

namespace halocell::comm {
namespace {

enum Tag { kCall, kAnswer };

constexpr double kAnswerEverySeconds = 0.05;
constexpr double kRollCallSeconds = 3;
/// One report is enough, so a lower rank that is calling the roll is given this long to make it.
constexpr double kDeferSeconds = 2 * kRollCallSeconds;

}  // namespace

void poll_until(const std::function<bool()>& ready) {
  constexpr double kEagerSeconds = 0.02;
  constexpr std::chrono::microseconds kPause{100};
  for (const Stopwatch waited; !ready();) {
    if (waited.seconds() < kEagerSeconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kPause);
    }
  }
}

Watchdog::Watchdog(Communicator control, std::vector<std::string> hosts)
    : control_(std::move(control)), hosts_(std::move(hosts)) {}

// A roll call may have gone unanswered, and MPICH aborts where a communicator is freed with a message in it.
Watchdog::~Watchdog() {
  try {
    while (take_signal(MPI_ANY_TAG) >= 0) continue;
  } catch (const Failure&) {
    // The job is ending with an error of its own.
  }
}

void Watchdog::wait(const std::function<bool()>& ready, std::string_view what) {
  // Time for which this rank was itself suspended is nobody else's fault.
  constexpr double kLongestPollSeconds = 0.25;
  Stopwatch since_poll;
  double waited = 0;
  double limit = deadline_seconds_;
  bool arrived = false;
  poll_until([&] {
    waited += std::min(std::exchange(since_poll, {}).seconds(), kLongestPollSeconds);
    if (since_answering_.seconds() > kAnswerEverySeconds && answer()) limit = std::max(limit, waited + kDeferSeconds);
    arrived = ready();
    return arrived || (deadline_seconds_ > 0 && waited > limit);
  });
  if (arrived) return;

  const std::vector<int> silent = silent_ranks();
  const std::string symptom = fmt::format("waited over {} for {}", format_seconds(deadline_seconds_), what);
  if (silent.empty()) {
    throw Failure("{}. Every rank answers, so a link or a GPU has stalled, or --stall-timeout is too short", symptom);
  }
  constexpr std::size_t kMaxNamed = 8;
  std::vector<std::string> names;
  for (const int rank : std::span(silent).first(std::min(silent.size(), kMaxNamed))) {
    names.push_back(fmt::format("rank {} on {}", rank, hosts_[rank]));
  }
  if (silent.size() > kMaxNamed) names.push_back(fmt::format("{} more", silent.size() - kMaxNamed));
  throw Failure("{} died or stalled: {}, and a roll call got no answer", fmt::join(names, ", "), symptom);
}

bool Watchdog::answer() {
  since_answering_ = {};
  bool from_lower = false;
  for (int caller = take_signal(kCall); caller >= 0; caller = take_signal(kCall)) {
    signal(caller, kAnswer);
    from_lower = from_lower || caller < control_.rank();
  }
  return from_lower;
}

std::vector<int> Watchdog::silent_ranks() {
  std::set<int> silent;
  for (int rank = 0; rank < control_.size(); ++rank) {
    if (rank == control_.rank()) continue;
    silent.insert(rank);
    signal(rank, kCall);
  }
  const Stopwatch called;
  double not_before_seconds = 0;
  poll_until([&] {
    if (answer()) not_before_seconds = called.seconds() + kDeferSeconds;
    for (int rank = take_signal(kAnswer); rank >= 0; rank = take_signal(kAnswer)) silent.erase(rank);
    return called.seconds() >= not_before_seconds && (silent.empty() || called.seconds() > kRollCallSeconds);
  });
  return {silent.begin(), silent.end()};
}

// A dead rank may make the send fail, which only confirms its silence.
void Watchdog::signal(int rank, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (MPI_Isend(nullptr, 0, MPI_BYTE, rank, tag, control_.get(), &request) == MPI_SUCCESS) MPI_Request_free(&request);
}

int Watchdog::take_signal(int tag) {
  int found = 0;
  MPI_Status status{};
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, control_.get(), &found, &status));
  if (found == 0) return -1;
  check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, control_.get(), MPI_STATUS_IGNORE));
  return status.MPI_SOURCE;
}

}  // namespace halocell::comm
