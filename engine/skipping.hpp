// Skips what is quiet. The ranks agree on when to look for it, and tell each other what may cross their edges.
#pragma once

#include "comm/world.hpp"
#include "engine/quiet_block.hpp"

namespace halocell::engine {

class Skipping {
 public:
  /// What is left of a round after it has stepped the blocks that are mostly quiet.
  struct Rest {
    /// For each block, the generations that it must take as a whole: the round's, or 0.
    std::vector<Index> generations;
    /// The same on all ranks. Without it, no halo has changed and no block has anything left to do.
    bool exchanges = true;
  };

  /// The arguments must outlive this.
  Skipping(const Plan& plan, std::span<const std::unique_ptr<Block>> blocks, const comm::World& world, Skips skips);

  /// These two concern this rank alone.
  void wake(const Box& box);
  void retire(const Box& box);
  /// The plan's parameters or the generation have changed, or a layer has.
  void take_other_rule();
  void take_other_layer();

  /// Before each call for so many generations.
  void begin(Index generations);
  /// The same on all ranks. If not, the round is an ordinary one.
  bool is_due(Index generation) const { return generation >= next_survey_; }
  Index length_of_round(Index left);
  /// Collective. The devices must be idle, and the ghost cells up to date.
  Rest step(Index generation, Index length, Index left, bool is_timed);

  /// Of this rank's blocks, times the generations.
  double skipped_cells() const { return skipped_cells_; }

 private:
  const Quietness& quietness();

  const Plan& plan_;
  std::span<const std::unique_ptr<Block>> blocks_;
  const comm::World& world_;
  std::deque<QuietBlock> quiet_;
  std::optional<Quietness> quietness_;
  bool wants_odd_rounds_ = false;
  Index lag_ = 1;
  Index length_;
  Index next_survey_ = 0;
  double skipped_cells_ = 0;
};

}  // namespace halocell::engine
