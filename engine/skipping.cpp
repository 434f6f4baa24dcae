#include "engine/skipping.hpp"

#include "engine/trace.hpp"

namespace halocell::engine {
namespace {

/// What a block tells all others before a round. The first of its notices has no box.
struct Notice {
  Box restless;
  Index next_survey = kMaxGenerations;
  Index length = kMaxGenerations;
  bool takes_whole_round = false;
};

}  // namespace

Skipping::Skipping(const Plan& plan, std::span<const std::unique_ptr<Block>> blocks, const comm::World& world,
                   Skips skips)
    : plan_(plan),
      blocks_(blocks),
      world_(world),
      quietness_(quietness_of(plan.problem())),
      length_(plan.halo_depth()) {
  for (const auto& block : blocks) quiet_.emplace_back(plan, *block, skips);
}

const Quietness& Skipping::quietness() {
  if (!quietness_) quietness_ = quietness_of(plan_.problem());
  return *quietness_;
}

void Skipping::wake(const Box& box) {
  for (QuietBlock& each : quiet_) each.wake(box);
}

void Skipping::retire(const Box& box) {
  for (QuietBlock& each : quiet_) each.retire(box);
}

void Skipping::take_other_rule() {
  quietness_.reset();
  wake(plan_.problem().grid());
}

void Skipping::take_other_layer() {
  // Calm values are so whatever the layers hold.
  if (!quietness_ || quietness_->period) wake(plan_.problem().grid());
}

void Skipping::begin(Index generations) {
  constexpr Index kLongCall = 16;
  wants_odd_rounds_ = plan_.halo_depth() == 1 || (generations % 2 == 1 && generations < kLongCall);
}

Index Skipping::length_of_round(Index left) {
  const Index lag = std::max(quietness().period.value_or(1), quietness().period && !wants_odd_rounds_ ? 2 : 1);
  // What is the same after two generations need not be after one.
  if (lag < std::exchange(lag_, lag)) wake(plan_.problem().grid());
  const Index length = std::min(left, length_);
  return length > lag ? round_down(length, lag) : length;
}

Skipping::Rest Skipping::step(Index generation, Index length, Index left, bool is_timed) {
  const TraceRange range("skipping");
  const WatchedRound round{generation, length, lag_, std::max(left, plan_.problem().steps), is_timed};
  std::vector<Notice> notices;
  for (std::size_t i = 0; i < quiet_.size(); ++i) {
    if (plan_.counts_generations()) blocks_[i]->set_count(generation);
    const std::vector<Box> boxes = quiet_[i].survey(round, quietness());
    notices.push_back({{}, quiet_[i].next_survey(), quiet_[i].best_length(), !quiet_[i].expects_excerpts()});
    for (const Box& box : boxes) notices.push_back({box});
  }
  Rest rest{.exchanges = false};
  std::vector<Box> heard;
  next_survey_ = length_ = kMaxGenerations;
  for (const std::vector<Notice>& of_rank : world_.all_gather_values(notices)) {
    for (const Notice& notice : of_rank) {
      if (!notice.restless.empty()) heard.push_back(notice.restless);
      rest.exchanges = rest.exchanges || notice.takes_whole_round || !notice.restless.empty();
      next_survey_ = std::min(next_survey_, notice.next_survey);
      length_ = std::min(length_, notice.length);
    }
  }
  for (std::size_t i = 0; i < quiet_.size(); ++i) {
    const std::optional<Index> cells = quiet_[i].step(round, heard);
    rest.generations.push_back(cells ? 0 : length);
    if (!cells) continue;
    skipped_cells_ += real(blocks_[i]->owned().cells() - *cells) * real(length);
    if (plan_.counts_generations()) blocks_[i]->set_count(generation + length);
  }
  return rest;
}

}  // namespace halocell::engine
