// One device's share of the particles, with its own copy of the fields.
#pragma once

#include "comm/exchange.hpp"
#include "workloads/common/sum_stages.hpp"
#include "workloads/vlasov/particle_source.hpp"
#include "workloads/vlasov/problem.hpp"

namespace halocell::workloads::vlasov {

/// All that a run needs of its grid to go on.
struct GridState {
  scheme::Status status{-1, scheme::kGoesOn};
  std::vector<scheme::Node> nodes;
  std::vector<double> table;
};

/// Calls that give nothing back only queue their work.
class Share {
 public:
  /// It is the device of that `number` among all `devices`, and must outlive this.
  Share(Device& device, Index number, Index devices, const Problem& problem);

  /// `binaries` are those of programs_of(config). A sort must follow before the next deposit, if there are sorts.
  void configure(const Config& config, const std::vector<std::string>& binaries);
  void load(const ParticleSource& source);

  void sort();
  /// Puts the particles back in their first order. A sort must follow this too.
  void unsort();
  /// Each adds this share's deposits to its sums, in the way of the problem's variant.
  void deposit();
  void push_and_deposit();
  /// For the exchange of a stage's sums, and after it.
  comm::Endpoint endpoint(const SumStage& stage);
  void merge(const SumStage& stage);
  void solve_fields();

  const Event& mark();
  scheme::Status status();
  /// Of the steps from `first` to `last`, which must be among the newest kReadingSlots.
  std::vector<scheme::Reading> readings(Index first, Index last);
  GridState grid_state();
  void restore(const GridState& state);
  scheme::Totals totals();
  /// At most kPieceParticles, from this share's own place `first` on.
  void read(Index first, std::span<Particle> to);

 private:
  template <class Value>
  std::vector<Value> download(const Buffer& buffer, Index count);
  scheme::Particles particles() const;
  scheme::StepTask step_task() const;
  void launch_on_chunks(ProgramPlace program, const std::string& entry, const auto& task);
  void move_columns(const Buffer& places);

  Device& device_;
  Index number_;
  Problem problem_;
  scheme::Grid grid_;
  Range range_;
  Index chunk_size_ = 1;
  std::array<TeamKernels, 3> kernels_;

  /// r, w, L and n.
  std::array<Buffer, 4> columns_;
  /// Only for sorting.
  Buffer ids_, places_, spare_, bin_counts_, bin_cursors_, spans_;
  Buffer sums_, received_, outward_, nodes_, table_, status_, readings_, totals_;
  /// A piece of each column, on the host.
  Buffer staging_;
  std::unique_ptr<Event> mark_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace halocell::workloads::vlasov
