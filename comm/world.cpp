#include "comm/world.hpp"

#include <numeric>
#include <thread>

#include "base/progress.hpp"
#include "base/sick_nodes.hpp"
#include "comm/communicator.hpp"

namespace halocell::comm {
namespace {

template <class Error>
struct Shared final : Error, SharedByAllRanks {
  explicit Shared(const std::string& message) : Error("{}", message) {}
};

/// Gives a variable another value for as long as it lasts.
template <class Value>
class Override {
 public:
  Override(Value& variable, Value value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = before_; }

 private:
  Value& variable_;
  Value before_;
};

/// That of the innermost patiently().
thread_local const Blocking* patient_call = nullptr;

constexpr std::string_view kOtherRanks = "the other ranks";
constexpr double kPatientDeadlines = 2;
constexpr double kSlowestBytesPerSecond = 1e7;

}  // namespace

Blocking patient_call_for(double step_bytes) {
  return Blocking("the file system of a checkpoint, or a rank that is in it", kPatientDeadlines + 1,
                  step_bytes / kSlowestBytesPerSecond);
}

World::World(Communicator communicator, std::shared_ptr<Watchdog> watchdog)
    : communicator_(std::make_shared<Communicator>(std::move(communicator))),
      watchdog_(std::move(watchdog)),
      rank_(communicator_->rank()),
      size_(communicator_->size()) {}

World::World(MPI_Comm communicator) : World(Communicator::duplicate(communicator), std::make_shared<Watchdog>()) {
  if (size_ == 1) return;
  std::vector<std::string> hosts = all_gather(node_name());
  watchdog_ = std::make_shared<Watchdog>(Communicator::duplicate(communicator), std::move(hosts));
  node_ = std::make_shared<World>(World(Communicator::of_this_node(communicator), watchdog_));
}

void World::on_members(bool member, const std::function<void(const World&)>& work) const {
  if (size_ == 1) return member ? work(*this) : void();
  const Communicator group = Communicator::split(communicator(), member ? 1 : 0);
  std::exception_ptr shared;
  if (member) {
    const World members(group.get());
    members.set_stall_deadline(watchdog_->deadline_seconds);
    try {
      work(members);
    } catch (const std::exception& error) {
      if (members.size() > 1 && dynamic_cast<const SharedByAllRanks*>(&error) == nullptr) throw;
      shared = std::current_exception();
    }
  }
  Requests all_back;
  check_mpi(MPI_Ibarrier(communicator(), all_back.add()));
  while (!all_back.done()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  agree([&] {
    if (shared) std::rethrow_exception(shared);
  });
}

void World::set_stall_deadline(double seconds) const {
  watchdog_->deadline_seconds = seconds;
  set_stall_guard_deadline(seconds);
}

void World::wait(const std::function<bool()>& ready, std::string_view what) const {
  if (!watchdog_->patience_seconds) return watchdog_->wait(ready, what);
  watchdog_->wait(
      [&] {
        // To wait for a rank that is at work is no stall of this one's.
        if (patient_call != nullptr) patient_call->renew();
        return ready();
      },
      what);
}

void World::wait(Requests& requests, std::string_view what) const {
  wait([&] { return requests.done(); }, what);
}

void World::without_deadline(const std::function<void()>& work) const {
  const Override no_deadline(watchdog_->deadline_seconds, 0.0);
  work();
  barrier();
}

void World::patiently(const std::function<void()>& work, double step_bytes) const {
  const Blocking call = patient_call_for(step_bytes);
  const Override innermost(patient_call, &call);
  const Override patience(watchdog_->patience_seconds,
                          std::optional(kPatientDeadlines * stall_deadline() + step_bytes / kSlowestBytesPerSecond));
  const ProgressListener listener([&] {
    call.renew();
    watchdog_->note_progress();
  });
  ProgressListener::note_progress();
  work();
  barrier();
}

void World::barrier() const { max(0); }

void World::start_max(std::span<std::int64_t> values, Requests& requests) const {
  if (size_ == 1) return;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MAX,
                           communicator(), requests.add()));
}

void World::reduce_in_place(void* values, std::size_t count, MPI_Datatype type, MPI_Op operation) const {
  if (size_ == 1) return;
  Requests request;
  check_mpi(
      MPI_Iallreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, communicator(), request.add()));
  wait(request, kOtherRanks);
}

double World::max(double value) const {
  reduce_in_place(&value, 1, MPI_DOUBLE, MPI_MAX);
  return value;
}

void World::sum(std::span<std::uint64_t> values) const {
  reduce_in_place(values.data(), values.size(), MPI_UINT64_T, MPI_SUM);
}

void World::broadcast_in_place(void* bytes, std::size_t count, int from) const {
  if (size_ == 1) return;
  Requests request;
  check_mpi(MPI_Ibcast(bytes, static_cast<int>(count), MPI_BYTE, from, communicator(), request.add()));
  wait(request, kOtherRanks);
}

std::string World::broadcast(std::string bytes, int from) const {
  std::size_t length = bytes.size();
  broadcast_in_place(&length, sizeof length, from);
  bytes.resize(length);
  broadcast_in_place(bytes.data(), length, from);
  return bytes;
}

std::vector<std::string> World::all_gather(const std::string& bytes) const {
  if (size_ == 1) return {bytes};
  const auto length = static_cast<int>(bytes.size());
  std::vector<int> lengths(size_);
  Requests request;
  check_mpi(MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, communicator(), request.add()));
  wait(request, kOtherRanks);

  std::vector<int> starts(size_ + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::string joined(starts.back(), '\0');
  check_mpi(MPI_Iallgatherv(bytes.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(), MPI_BYTE,
                            communicator(), request.add()));
  wait(request, kOtherRanks);
  std::vector<std::string> parts(size_);
  for (int rank = 0; rank < size_; ++rank) parts[rank] = joined.substr(starts[rank], lengths[rank]);
  return parts;
}

void World::on_root(const std::function<void()>& work) const {
  agree([&] {
    if (is_root()) work();
  });
}

void World::agree(const std::function<void()>& work) const {
  constexpr char kInputMark = 'I';
  std::string error;  // A mark for its kind, then its message.
  try {
    work();
  } catch (const api::Error& known) {
    error = (known.is_bad_input() ? kInputMark : 'F') + std::string(known.what());
  } catch (const std::bad_alloc&) {
    error = kInputMark + std::string("too little memory is left");
  } catch (const std::exception& failure) {
    error = 'F' + std::string(failure.what());
  }
  int first = error.empty() ? size_ : rank_;
  reduce_in_place(&first, 1, MPI_INT, MPI_MIN);
  if (first == size_) return;
  error = broadcast(error, first);
  const std::string message = (first == 0 ? "" : fmt::format("rank {}: ", first)) + error.substr(1);
  if (error.front() == kInputMark) throw Shared<InputError>(message);
  throw Shared<Failure>(message);
}

}  // namespace halocell::comm
