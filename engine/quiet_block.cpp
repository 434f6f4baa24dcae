#include "engine/quiet_block.hpp"

#include <numeric>

namespace halocell::engine {
namespace {

/// A look that finds nothing to skip is followed by this many times as much stepping.
constexpr double kSteppingPerLook = 200;

}  // namespace

QuietBlock::QuietBlock(const Plan& plan, Block& block, Skips skips)
    : plan_(plan),
      block_(block),
      is_eager_(skips == Skips::kEagerly),
      layout_(plan, block.owned(), block.max_sweeps()),
      excerpts_(plan, block, layout_) {}

void QuietBlock::wake(const Box& box) {
  constexpr std::size_t kMaxWritten = 1024;
  const Box own = box.intersection(block_.owned());
  if (own.empty() || (!written_.empty() && written_.front() == block_.owned())) return;
  written_.push_back(own);
  if (own != block_.owned() && written_.size() <= kMaxWritten) return;
  written_ = {block_.owned()};
  candidates_.reset();
}

void QuietBlock::retire(const Box& box) {
  const Box own = box.intersection(block_.owned());
  if (own.empty() || own.extent(kX) * own.extent(kY) < block_.owned().extent(kX) * block_.owned().extent(kY)) return;
  is_retired_.resize(block_.owned().extent(kZ));
  std::fill_n(is_retired_.begin() + (own.low[kZ] - block_.owned().low[kZ]), own.extent(kZ), true);
}

std::vector<Box> QuietBlock::unretired(const Box& box) const {
  if (is_retired_.empty()) return {box};
  std::vector<Box> pieces;
  for (Index z = box.low[kZ]; z < box.high[kZ]; ++z) {
    if (is_retired_[z - block_.owned().low[kZ]]) continue;
    if (pieces.empty() || pieces.back().high[kZ] != z) pieces.push_back(box.slice(z));
    pieces.back().high[kZ] = z + 1;
  }
  return pieces;
}

void QuietBlock::timed(const WatchedRound& round, const Stream::Work& work) {
  round.is_timed ? block_.timer().time(Phase::kInterior, work) : work();
}

void QuietBlock::queue_survey(std::span<const Box> boxes, const WatchedRound& round, const Quietness& quietness) {
  std::vector<Box> asked;
  for (const Box& box : boxes) std::ranges::copy(unretired(box), std::back_inserter(asked));
  timed(round, [&] { excerpts_.survey(asked, quietness, round.lag); });
}

std::vector<Box> QuietBlock::restless_within(std::span<const Box> boxes, const WatchedRound& round,
                                             const Quietness& quietness) {
  queue_survey(boxes, round, quietness);
  return excerpts_.restless();
}

void QuietBlock::put_off(const WatchedRound& round, double seconds) {
  const double generations = kSteppingPerLook * seconds / layout_.dense_seconds(round.length) * real(round.length);
  next_survey_ = round.generation + static_cast<Index>(std::min(generations, real(kLongestSide)));
}

bool QuietBlock::samples_are_quiet(const WatchedRound& round, const Quietness& quietness) {
  constexpr std::uint64_t kGoldenStep = 0x9E3779B97F4A7C15;
  constexpr std::size_t kSamples = 6;
  constexpr Index kEnough = 4;
  const auto tiles = static_cast<std::uint64_t>(Box::of_size(layout_.tiles()).cells());
  std::vector<Box> samples;
  while (samples.size() < kSamples) {
    const Box tile = layout_.tile_box(static_cast<Index>((++samples_ * kGoldenStep >> 32) * tiles >> 32));
    samples.push_back(tile.grown(plan_.problem().reach(round.length)).intersection(block_.owned()));
  }
  put_off(round, layout_.sparse_seconds(samples, round.lag));
  const bool can_pay = layout_.dense_seconds(round.length) > 3 * layout_.waiting_seconds();
  if (!can_pay || next_survey_ - round.generation > 2 * round.horizon) return false;
  const std::vector<Box> restless = restless_within(samples, round, quietness);
  return std::ranges::count_if(samples, [&](const Box& sample) {
           return std::ranges::all_of(restless, [&](const Box& each) { return each.intersection(sample).empty(); });
         }) >= kEnough;
}

std::optional<std::vector<Box>> QuietBlock::survey_all(const WatchedRound& round, const Quietness& quietness) {
  if (!is_eager_) {
    if (round.generation < next_survey_ || !samples_are_quiet(round, quietness)) return std::nullopt;
    const double seconds = layout_.sparse_seconds(std::array{block_.owned()}, round.lag);
    if (4 * seconds > layout_.dense_seconds(round.horizon)) return std::nullopt;
    put_off(round, seconds / 2);
  }
  return restless_within(std::array{block_.owned()}, round, quietness);
}

std::vector<Box> QuietBlock::reached(std::span<const Box> restless, Index generations) const {
  std::vector<Box> boxes;
  for (const Box& box : restless) std::ranges::copy(layout_.reached_from(box, generations), std::back_inserter(boxes));
  return boxes;
}

void QuietBlock::weigh(const WatchedRound& round) {
  constexpr double kWorthwhileShare = 0.7;
  const auto pace = [&](Index length) { return layout_.sparse_seconds(*restless_, length) / real(length); };
  const Index grain = std::lcm<Index>(2, plan_.device().kind == DeviceKind::kCuda ? plan_.config().fused_steps : 8);
  double best_pace = pace(best_length_);
  for (Index length = round_down(best_length_ / 2, grain); length > 0 && !is_eager_;
       length = round_down(length / 2, grain)) {
    const double own = pace(length);
    if (own >= best_pace) break;
    std::tie(best_pace, best_length_) = std::pair(own, length);
  }
  const auto pays = [&](Index length) {
    return (is_eager_ ||
            layout_.sparse_seconds(*restless_, length) < kWorthwhileShare * layout_.dense_seconds(length)) &&
           excerpts_.fit(reached(*restless_, length + kSpareGenerations), length);
  };
  const bool pays_now = pays(round.length);
  expects_excerpts_ = pays_now && round.length % round.lag == 0;
  is_promising_ = is_eager_ || pays_now || (best_length_ < round.length && pays(best_length_));
  if (!is_promising_) best_length_ = plan_.halo_depth();
}

void QuietBlock::begin_survey(const WatchedRound& round, const Quietness& quietness) {
  excerpts_.note_idle();
  if (candidates_ && round.length % round.lag == 0) queue_survey(*candidates_, round, quietness);
}

std::vector<Box> QuietBlock::survey(const WatchedRound& round, const Quietness& quietness) {
  restless_ = candidates_;
  if (round.length % round.lag == 0) {
    restless_ = candidates_ ? excerpts_.restless() : survey_all(round, quietness);
  } else if (round.generation >= next_survey_) {
    put_off(round, layout_.waiting_seconds());
  }
  std::vector<Box> written = std::exchange(written_, {});
  expects_excerpts_ = is_promising_ = false;
  best_length_ = plan_.halo_depth();
  // Its neighbours must take it that anything may happen.
  if (!restless_) return {block_.owned()};

  restless_ = layout_.gathered(std::move(*restless_), round.length + kSpareGenerations, round.length);
  for (Box& box : written) box = box.grown(plan_.problem().reach(kSpareGenerations));
  // A survey of all its own cells has seen what was written, but its neighbours' have not.
  told_ = *restless_;
  told_.insert(told_.end(), written.begin(), written.end());
  if (candidates_) restless_ = told_;
  std::erase_if(told_, [&](const Box& box) { return !layout_.nears_edge(box, round.length + kSpareGenerations); });
  weigh(round);
  return told_;
}

std::optional<Index> QuietBlock::step(const WatchedRound& round, std::span<const Box> heard) {
  candidates_.reset();
  excerpt_length_.reset();
  if (is_promising_) {
    const std::size_t own = restless_->size();
    const Index spread = round.length + kSpareGenerations;
    std::ranges::copy_if(heard, std::back_inserter(*restless_), [&](const Box& box) {
      return !layout_.reached_from(box, spread).empty() && std::ranges::count(told_, box) == 0;
    });
    candidates_ = reached(*restless_, spread);
    if (candidates_->size() > own) candidates_ = layout_.gathered(std::move(*candidates_), 0, round.length);
  }
  if (!expects_excerpts_ || !excerpts_.fit(*candidates_, round.length)) {
    excerpts_.clear_up();
    return std::nullopt;
  }
  timed(round, [&] { excerpts_.advance(*candidates_, round.length); });
  excerpt_length_ = round.length;
  Index cells = 0;
  for (const Box& box : *candidates_) cells += box.cells();
  return std::min(cells, block_.owned().cells());
}

std::vector<BoxWork> QuietBlock::work() const {
  if (!excerpt_length_ || !candidates_) return {{block_.owned(), real(block_.owned().cells())}};
  const double each = layout_.dense_seconds(*excerpt_length_) / real(block_.owned().cells());
  std::vector<BoxWork> all;
  for (const Box& box : *candidates_) all.push_back({box, layout_.box_seconds(box, *excerpt_length_) / each});
  return all;
}

}  // namespace halocell::engine
