#include "engine/skipping.hpp"

#include "engine/trace.hpp"

namespace halocell::engine {
namespace {

/// What a block tells all others before a round. The first of its notices has all but `restless`, and the rest only
/// that.
struct Notice {
  Box restless;
  Box hull = {};
  Index next_survey = kMaxGenerations;
  /// The busiest block chooses the next round's length.
  Index length = 0;
  double work = -1;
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

Restless Skipping::known() const {
  std::vector<Box> mine;
  for (const QuietBlock& each : quiet_) std::ranges::copy(each.known(), std::back_inserter(mine));
  Restless all{{}, lag_};
  for (const std::vector<Box>& boxes : world_.all_gather_values(mine))
    all.boxes.insert(all.boxes.end(), boxes.begin(), boxes.end());
  return all;
}

void Skipping::assume(const Restless& restless) {
  for (QuietBlock& each : quiet_) each.assume(restless.boxes);
  lag_ = restless.lag;
  next_survey_ = 0;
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

const std::vector<std::size_t>& Skipping::stirring(Index block) {
  const auto [found, is_new] = stirring_.try_emplace(block);
  if (!is_new) return found->second;
  const Box owned = plan_.partition().box(block);
  std::vector<Box> images;
  for (std::size_t i = 0; i < reaches_.size(); ++i, images.clear()) {
    add_images(plan_.problem(), reaches_[i], owned, images);
    if (!images.empty()) found->second.push_back(i);
  }
  return found->second;
}

Skipping::Rest Skipping::step(Index generation, Index length, Index left, bool is_timed) {
  const TraceRange range("skipping");
  const WatchedRound round{generation, length, lag_, std::max(left, plan_.problem().steps), is_timed};
  std::vector<Notice> notices;
  for (QuietBlock& each : quiet_) each.begin_survey(round, quietness());
  for (QuietBlock& each : quiet_) {
    const std::vector<Box> boxes = each.survey(round, quietness());
    double work = 0;
    for (const BoxWork& part : plan_.partition().blocks() > 1 ? each.work() : std::vector<BoxWork>{}) work += part.work;
    notices.push_back({{}, each.restless_hull(), each.next_survey(), each.best_length(), work});
    for (const Box& box : boxes) notices.push_back({box});
  }
  Rest rest;
  std::vector<Box> heard;
  Box hull;
  next_survey_ = kMaxGenerations;
  double most_work = -1;
  for (const std::vector<Notice>& of_rank : world_.all_gather_values(notices)) {
    for (const Notice& notice : of_rank) {
      if (!notice.restless.empty()) heard.push_back(notice.restless);
      hull = hull.hull(notice.hull);
      next_survey_ = std::min(next_survey_, notice.next_survey);
      if (notice.work > most_work) std::tie(most_work, length_) = std::tie(notice.work, notice.length);
    }
  }
  stirring_.clear();
  reaches_ = heard;
  for (Box& box : reaches_) box = box.grown(plan_.problem().reach(length + kSpareGenerations + plan_.halo_depth()));
  if (length % lag_ == 0) {
    rest.changing = hull.empty() ? hull : hull.grown(plan_.problem().reach(length + kSpareGenerations));
    rest.is_unchanged = [this](Index sender, Index receiver) {
      const std::vector<std::size_t>& near = stirring(receiver);
      return std::ranges::none_of(stirring(sender), [&](std::size_t i) { return std::ranges::binary_search(near, i); });
    };
  }
  for (std::size_t i = 0; i < quiet_.size(); ++i) {
    const std::optional<Index> updates = quiet_[i].step(round, heard);
    rest.generations.emplace_back(updates ? 0 : length);
    if (!updates) continue;
    if (stirring(blocks_[i]->index()).empty()) rest.generations.back().reset();
    skipped_cells_ += std::max(real(blocks_[i]->owned().cells()) * real(length) - real(*updates), 0.0);
    if (plan_.counts_generations()) blocks_[i]->set_count(generation + length);
  }
  return rest;
}

}  // namespace halocell::engine
