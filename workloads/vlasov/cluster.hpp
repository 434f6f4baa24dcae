// A star cluster on all the devices of all ranks. Each device keeps its own particles for good. In each step they add
// up their deposits, and each solves the same fields.
#pragma once

#include "device/jit/cache.hpp"
#include "workloads/common/hardware.hpp"
#include "workloads/vlasov/share.hpp"

namespace halocell::workloads::vlasov {

using History = std::vector<scheme::Reading>;

/// Every call that is not const is collective.
class Cluster {
 public:
  /// The hardware must outlive this.
  Cluster(const Hardware& hardware, const Problem& problem, const Config& config, const KernelCache& cache);

  void configure(const Config& config, const KernelCache& cache);
  /// Takes the particles. One of the next two must follow.
  void load(const ParticleSource& source);
  /// Solves the fields of step 0. Throws InputError if they have a trapped surface.
  void start();
  void resume(GridState state, History history);

  /// Takes so many steps, or fewer if it collapses, and waits for them. Throws InputError if they blow up.
  void advance(Index steps);
  /// Sorts now, and waits. advance() also sorts whenever that is due.
  void sort();

  const Problem& problem() const { return problem_; }
  const History& history() const { return history_; }
  Index steps() const { return std::ssize(history_) - 1; }
  scheme::Ending ending() const { return ending_; }
  GridState grid_state() { return shares_.front().grid_state(); }
  scheme::Totals totals();
  /// Gives the first rank all the particles in their first order, a piece at a time. If `take` throws, all ranks do.
  void gather(const std::function<void(std::span<const Particle>)>& take);

 private:
  void queue_sort();
  void queue_fields();
  void wait();
  void collect();
  void check_finite(bool is_finite, Index step) const;

  const comm::World& world_;
  Problem problem_;
  DeviceDescription device_;
  Index devices_;
  Index steps_between_sorts_ = 0;
  Index steps_to_sort_ = 0;
  History history_;
  scheme::Ending ending_ = scheme::kGoesOn;
  std::vector<Share> shares_;
  std::vector<SumStage> stages_;
  std::vector<std::unique_ptr<comm::Exchange>> exchanges_;
};

}  // namespace halocell::workloads::vlasov
