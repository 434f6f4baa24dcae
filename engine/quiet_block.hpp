// What is known of where one block is quiet, and whether it pays to step only the rest.
#pragma once

#include "engine/excerpts.hpp"
#include "plan/sparse_costs.hpp"

namespace halocell::engine {

/// kEagerly does it wherever it can, although that may be slower, and takes turns at its ways of doing so.
enum class Skips { kNever, kWherePaying, kEagerly };

/// What is restless reaches up to a lag beyond what is written or has just changed, and a generation further when the
/// lag grows from 1 to 2.
inline constexpr Index kSpareGenerations = 2;

/// A round, as every block takes it.
struct WatchedRound {
  Index generation = 0;
  Index length = 0;
  /// As in Quietness.
  Index lag = 1;
  /// About how many generations the run has to go.
  Index horizon = 0;
  bool is_timed = false;
};

/// Spread evenly over the box.
struct BoxWork {
  Box box;
  double work = 0;
};

class QuietBlock {
 public:
  /// The plan and the block must outlive this.
  QuietBlock(const Plan& plan, Block& block, Skips skips);
  QuietBlock(const QuietBlock&) = delete;
  QuietBlock& operator=(const QuietBlock&) = delete;

  /// These cells, or what becomes of them, may have been changed from outside.
  void wake(const Box& box);
  /// Whole replicas that need never be stepped again.
  void retire(const Box& box);

  /// Between rounds: boxes that hold its restless cells, and may reach beyond it. The second takes all blocks' boxes as
  /// the truth, whatever has been written.
  std::vector<Box> known() const;
  void assume(std::span<const Box> restless);

  /// With its device idle. It sets that to work, so that all of a rank's devices look at once.
  void begin_survey(const WatchedRound& round, const Quietness& quietness);
  /// Finds its restless cells, and gives the boxes of those that other blocks must hear of.
  std::vector<Box> survey(const WatchedRound& round, const Quietness& quietness);
  /// After that: a box that holds all of them, and the length that would suit it next time.
  Box restless_hull() const;
  Index best_length() const { return is_promising_ ? best_length_ : plan_.halo_depth(); }
  /// The generation of its next survey, which is the next round's while it knows of quiet cells.
  Index next_survey() const { return is_promising_ ? 0 : next_survey_; }
  /// With all blocks' boxes, steps what they can change and gives the count of those updates. Nothing if the whole
  /// block is to take the round.
  std::optional<Index> step(const WatchedRound& round, std::span<const Box> heard);

  /// What a generation computes at present. A cell counts 1 if the whole block is stepped.
  std::vector<BoxWork> work() const;

 private:
  /// In pieces of replicas that are not retired.
  std::vector<Box> unretired(std::vector<Box> boxes) const;
  void queue_survey(std::vector<Box> boxes, const WatchedRound& round, const Quietness& quietness);
  bool samples_are_quiet(const WatchedRound& round, const Quietness& quietness);
  /// Nothing if it is not time to look, or most of it seems restless.
  std::optional<std::vector<Box>> survey_all(const WatchedRound& round, const Quietness& quietness);
  /// Sets `best_length_` and `follows_` for these restless boxes, and tells whether such rounds would pay.
  bool choose_way(const std::vector<Box>& restless, bool can_follow);
  bool pays(std::span<const Box> restless, Index length) const;
  /// These two are as step().
  std::optional<Index> step_excerpts(const WatchedRound& round);
  std::optional<Index> follow(const WatchedRound& round, std::vector<Box> restless);
  void put_off(const WatchedRound& round, double seconds);
  void timed(const WatchedRound& round, const Stream::Work& work);

  const Plan& plan_;
  Block& block_;
  bool is_eager_;
  SparseLayout layout_;
  SparseCosts costs_;
  Excerpts excerpts_;
  /// For each of its slices, if any is.
  std::vector<bool> is_retired_;
  /// No cell outside these and `written_` is restless.
  std::optional<std::vector<Box>> candidates_;
  std::vector<Box> written_;
  /// What was still changing at the end of the last round, if that was in microtiles.
  std::optional<std::vector<Box>> changing_;
  /// Between survey() and step(). Nothing if it has not looked.
  std::optional<std::vector<Box>> restless_;
  std::vector<Box> told_;
  bool tries_to_skip_ = false;
  /// What it knows is worth keeping for the next round.
  bool is_promising_ = false;
  Index best_length_ = 0;
  /// It steps in microtiles, and not in excerpts.
  bool follows_ = false;
  Index rounds_this_way_ = 0;
  /// How many more rounds may go on with the microtiles of the last. Those that have gone quiet pile up meanwhile.
  int rounds_to_go_on_ = 0;
  /// Of the last round, if that skipped anything.
  std::optional<Index> skipping_length_;
  Index next_survey_ = 0;
  std::uint64_t samples_ = 0;
};

}  // namespace halocell::engine
