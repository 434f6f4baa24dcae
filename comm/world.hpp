// The ranks of a run. A single process is a world of one that never calls MPI.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "base/error.hpp"
#include "base/stall_guard.hpp"
#include "comm/watchdog.hpp"

namespace halocell::comm {

/// Marks an error that every rank is throwing at once, so that they can end in good order.
struct SharedByAllRanks {};

/// The tags of messages on a world's communicator.
inline constexpr int kTileTag = 0;
inline constexpr int kFirstHaloTag = 1;

/// What World::patiently() tells the stall guard, for such work on another thread.
Blocking patient_call_for(double step_bytes);

/// Unless it says otherwise, every rank must make each call. All waits have the watchdog's deadline.
class World {
 public:
  World() = default;
  /// Works on duplicates, so that no message meets one of the caller's. Must go before MPI is finalised.
  explicit World(MPI_Comm communicator);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  bool has_mpi() const { return communicator_ != nullptr; }
  MPI_Comm communicator() const { return communicator_->get(); }

  /// The ranks that share this one's memory. Any rank may ask.
  const World& node() const { return node_ ? *node_ : *this; }

  /// Runs `work` on the ranks that are members, in a world of their own. The others sleep meanwhile, with no deadline.
  /// An error that the members share becomes one that all ranks share.
  void on_members(bool member, const std::function<void(const World&)>& work) const;

  /// Any rank may call these.
  void set_stall_deadline(double seconds) const;
  /// How a roll call finds out that this rank's GPU has stalled. Empty for no way.
  void set_gpu_test(std::function<bool()> has_stalled) const { watchdog_->has_stalled_gpu = std::move(has_stalled); }
  double stall_deadline() const { return watchdog_->deadline_seconds; }
  void wait(const std::function<bool()>& ready, std::string_view what) const;
  void wait(Requests& requests, std::string_view what) const;

  /// Runs `work` with no deadline on its waits, nor on the wait for the last rank to finish it. That suits an output,
  /// whose reader may set the pace.
  void without_deadline(const std::function<void()>& work) const;
  /// The same for a checkpoint, which may take any time so long as each rank gets on with its bands. One step of it,
  /// such as a sync, may have `step_bytes` to move.
  void patiently(const std::function<void()>& work, double step_bytes = 0) const;

  void barrier() const;
  /// Each value becomes its greatest over the ranks by the time that `requests` are done.
  void start_max(std::span<std::int64_t> values, Requests& requests) const;
  double max(double value) const;
  bool any(bool holds) const { return max(holds ? 1 : 0) > 0; }
  bool all(bool holds) const { return !any(!holds); }
  void sum(std::span<std::uint64_t> values) const;
  std::string broadcast(std::string bytes, int from = 0) const;
  std::vector<std::string> all_gather(const std::string& bytes) const;

  /// The same for plain values.
  template <class Value>
  Value broadcast_value(Value value) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    broadcast_in_place(&value, sizeof value, 0);
    return value;
  }
  template <class Value>
  std::vector<std::vector<Value>> all_gather_values(const std::vector<Value>& mine) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    const auto* first = reinterpret_cast<const char*>(mine.data());
    std::vector<std::vector<Value>> all;
    for (const std::string& bytes : all_gather({first, first + mine.size() * sizeof(Value)})) {
      std::ranges::copy(bytes, reinterpret_cast<char*>(all.emplace_back(bytes.size() / sizeof(Value)).data()));
    }
    return all;
  }

  /// Runs `work`, which must not wait for other ranks. If it throws on any rank, all throw the error of the
  /// lowest such rank: an InputError or a Failure that is also SharedByAllRanks.
  void agree(const std::function<void()>& work) const;
  /// The same, with `work` on the first rank alone.
  void on_root(const std::function<void()>& work) const;

 private:
  World(Communicator communicator, std::shared_ptr<Watchdog> watchdog);
  void broadcast_in_place(void* bytes, std::size_t count, int from) const;
  void reduce_in_place(void* values, std::size_t count, MPI_Datatype type, MPI_Op operation) const;

  std::shared_ptr<const Communicator> communicator_;
  std::shared_ptr<Watchdog> watchdog_ = std::make_shared<Watchdog>();
  std::shared_ptr<const World> node_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace halocell::comm
