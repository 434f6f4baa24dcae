// Skips what is quiet. The ranks agree on when to look for it, and tell each other what may cross their edges.
#pragma once

#include <deque>

#include "comm/transports/transport.hpp"
#include "engine/quiet_block.hpp"

namespace halocell::engine {

/// Boxes of the grid that hold all its restless cells, by this lag.
struct Restless {
  std::vector<Box> boxes;
  Index lag = 1;
};

class Skipping {
 public:
  /// What is left of a round after it has stepped the blocks that are mostly quiet.
  struct Rest {
    /// For each block, the generations that it must take as a whole: the round's, or 0. Nothing if its halo and what it
    /// sends stay as they are too.
    std::vector<std::optional<Index>> generations;
    /// Empty if every message must go.
    comm::IsUnchanged is_unchanged = {};
    /// The same on all ranks. No cell outside it changes, if it has one.
    std::optional<Box> changing = {};

    bool has_work() const {
      return std::ranges::any_of(generations, [](const auto& each) { return each.has_value(); });
    }
  };

  /// The arguments must outlive this.
  Skipping(const Plan& plan, std::span<const std::unique_ptr<Block>> blocks, const comm::World& world, Skips skips);

  /// These two concern this rank alone.
  void wake(const Box& box);
  void retire(const Box& box);
  /// The plan's parameters or the generation have changed, or a layer has.
  void take_other_rule();
  void take_other_layer();

  /// Collective.
  Restless known() const;
  void assume(const Restless& restless);

  /// Before each call for so many generations.
  void begin(Index generations);
  /// The same on all ranks. If not, the round is an ordinary one.
  bool is_due(Index generation) const { return generation >= next_survey_; }
  Index length_of_round(Index left);
  /// Collective. The devices must be idle, and the ghost cells up to date.
  Rest step(Index generation, Index length, Index left, bool is_timed);

  std::vector<BoxWork> work(std::size_t block) const { return quiet_[block].work(); }
  /// Of this rank's blocks, times the generations.
  double skipped_cells() const { return skipped_cells_; }

 private:
  const Quietness& quietness();
  /// The places among `reaches_` of the boxes that can change a block's cells or its halo in this round.
  const std::vector<std::size_t>& stirring(Index block);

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
  /// Of the last round: all blocks' restless boxes, each with what it can change and a halo more.
  std::vector<Box> reaches_;
  std::map<Index, std::vector<std::size_t>> stirring_;
};

}  // namespace halocell::engine
