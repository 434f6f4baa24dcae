#include "engine/quiet_block.hpp"

#include <cmath>
#include <numeric>

namespace halocell::engine {
namespace {

/// A look that finds nothing to skip is followed by this many times as much stepping.
constexpr double kSteppingPerLook = 200;
/// Of the time of a whole round.
constexpr double kWorthwhileShare = 0.7;

std::pair<Point, Point> corners_of(const Box& box) { return {box.low, box.high}; }

}  // namespace

QuietBlock::QuietBlock(const Plan& plan, Block& block, Skips skips)
    : plan_(plan),
      block_(block),
      is_eager_(skips == Skips::kEagerly),
      layout_(plan, block.owned()),
      costs_(layout_, static_cast<Index>(block.stepper().max_sweeps())),
      excerpts_(block, layout_, costs_.stores_at_once()),
      best_length_(plan.halo_depth()) {}

void QuietBlock::wake(const Box& box) {
  constexpr std::size_t kMaxWritten = 1024;
  const Box own = box.intersection(block_.owned());
  if (own.empty() || (!written_.empty() && written_.front() == block_.owned())) return;
  rounds_to_go_on_ = 0;
  written_.push_back(own);
  if (own != block_.owned() && written_.size() <= kMaxWritten) return;
  written_ = {block_.owned()};
  candidates_.reset();
  changing_.reset();
}

std::vector<Box> QuietBlock::known() const {
  if (!candidates_) return {block_.owned().grown(plan_.problem().reach(kSpareGenerations))};
  std::vector<Box> boxes = changing_ ? *changing_ : *candidates_;
  boxes.insert(boxes.end(), written_.begin(), written_.end());
  for (Box& box : boxes) box = box.grown(plan_.problem().reach(kSpareGenerations));
  return boxes;
}

void QuietBlock::assume(std::span<const Box> restless) {
  written_.clear();
  changing_.reset();
  candidates_ = layout_.reached_from(restless, 0);
  rounds_this_way_ = 0;
  // Looking at most of it takes longer than the samples that tell whether to.
  double cells = 0;
  for (const Box& box : *candidates_) cells += real(box.cells());
  if (cells > kWorthwhileShare * real(block_.owned().cells()) && !is_eager_) wake(block_.owned());
}

void QuietBlock::retire(const Box& box) {
  const Box own = box.intersection(block_.owned());
  if (own.empty() || own.extent(kX) * own.extent(kY) < block_.owned().extent(kX) * block_.owned().extent(kY)) return;
  rounds_to_go_on_ = 0;
  is_retired_.resize(block_.owned().extent(kZ));
  std::fill_n(is_retired_.begin() + (own.low[kZ] - block_.owned().low[kZ]), own.extent(kZ), true);
}

std::vector<Box> QuietBlock::unretired(std::vector<Box> boxes) const {
  if (is_retired_.empty()) return boxes;
  std::vector<Box> pieces;
  for (const Box& box : boxes) {
    bool goes_on = false;
    for (Index z = box.low[kZ]; z < box.high[kZ]; ++z) {
      const bool is_live = !is_retired_[z - block_.owned().low[kZ]];
      if (is_live && !goes_on) pieces.push_back(box.slice(z));
      if (is_live) pieces.back().high[kZ] = z + 1;
      goes_on = is_live;
    }
  }
  return pieces;
}

void QuietBlock::timed(const WatchedRound& round, const Stream::Work& work) {
  round.is_timed ? block_.timer().time(Phase::kInterior, work) : work();
}

void QuietBlock::queue_survey(std::vector<Box> boxes, const WatchedRound& round, const Quietness& quietness) {
  timed(round, [&] { excerpts_.survey(unretired(std::move(boxes)), quietness, round.lag); });
}

void QuietBlock::put_off(const WatchedRound& round, double seconds) {
  const double generations = kSteppingPerLook * seconds / costs_.dense_seconds(round.length) * real(round.length);
  next_survey_ = round.generation + static_cast<Index>(std::min(generations, real(kLongestSide)));
}

bool QuietBlock::samples_are_quiet(const WatchedRound& round, const Quietness& quietness) {
  constexpr std::size_t kSamples = 6;
  constexpr Index kEnough = 4;
  std::vector<Box> samples;
  while (samples.size() < kSamples) samples.push_back(layout_.sample(++samples_, round.length));
  put_off(round, costs_.sparse_seconds(samples, round.lag));
  const bool can_pay = costs_.dense_seconds(round.length) > 3 * costs_.waiting_seconds();
  if (!can_pay || next_survey_ - round.generation > 2 * round.horizon) return false;
  queue_survey(samples, round, quietness);
  const std::vector<Box> restless = excerpts_.restless();
  return std::ranges::count_if(samples, [&](const Box& sample) {
           return std::ranges::all_of(restless, [&](const Box& each) { return each.intersection(sample).empty(); });
         }) >= kEnough;
}

std::optional<std::vector<Box>> QuietBlock::survey_all(const WatchedRound& round, const Quietness& quietness) {
  if (!is_eager_) {
    if (round.generation < next_survey_ || !samples_are_quiet(round, quietness)) return std::nullopt;
    const double seconds = costs_.sparse_seconds(std::array{block_.owned()}, round.lag);
    if (4 * seconds > costs_.dense_seconds(round.horizon)) return std::nullopt;
    put_off(round, seconds / 2);
  }
  if (!is_eager_) rounds_this_way_ = 0;
  queue_survey({block_.owned()}, round, quietness);
  return excerpts_.restless();
}

bool QuietBlock::pays(std::span<const Box> restless, Index length) const {
  const double seconds = follows_ ? costs_.microtile_seconds(restless, length, block_.stepper().microtiles()->size())
                                  : costs_.sparse_seconds(restless, length);
  return is_eager_ || seconds < kWorthwhileShare * costs_.dense_seconds(length);
}

// Less spreads in a shorter round, but more of its time goes on copies and on waiting.
bool QuietBlock::choose_way(const std::vector<Box>& restless, bool can_follow) {
  const bool is_gpu = plan_.device().kind == DeviceKind::kCuda;
  const Index grain = std::lcm<Index>(2, is_gpu ? plan_.config().fused_steps : 1);
  double least = HUGE_VAL;
  bool is_worthwhile = false;
  follows_ = false;
  for (Index length = plan_.halo_depth(); length > 0; length = round_down(length * 2 / 3, grain)) {
    const std::vector<Box> boxes = costs_.gathered(restless, length + kSpareGenerations, length);
    const double each = costs_.sparse_seconds(boxes, length) / real(length);
    if (each < least) std::tie(least, best_length_, is_worthwhile) = std::tuple(each, length, pays(boxes, length));
    if (each > least && is_worthwhile) break;
  }
  const Index longest = plan_.halo_depth();
  if (!can_follow ||
      costs_.microtile_seconds(restless, longest, block_.stepper().microtiles()->size()) > least * real(longest))
    return is_worthwhile;
  follows_ = true;
  best_length_ = longest;
  return pays(restless, longest);
}

void QuietBlock::begin_survey(const WatchedRound& round, const Quietness& quietness) {
  excerpts_.note_idle();
  if (candidates_ && !changing_ && round.length % round.lag == 0) queue_survey(*candidates_, round, quietness);
}

std::vector<Box> QuietBlock::survey(const WatchedRound& round, const Quietness& quietness) {
  constexpr Index kRoundsBetweenChoices = 32;
  if (round.length % round.lag == 0) {
    restless_ = changing_     ? unretired(std::move(*changing_))
                : candidates_ ? excerpts_.restless()
                              : survey_all(round, quietness);
  } else {
    restless_ = candidates_;
    if (round.generation >= next_survey_) put_off(round, costs_.waiting_seconds());
  }
  changing_.reset();
  std::vector<Box> written = std::exchange(written_, {});
  tries_to_skip_ = is_promising_ = false;
  // Its neighbours must take it that anything may happen.
  if (!restless_) return {block_.owned()};

  const bool can_follow =
      block_.stepper().microtiles() != nullptr && !plan_.problem().has_walls() && quietness.period && round.lag == 2;
  const bool chooses = rounds_this_way_++ % kRoundsBetweenChoices == 0 || (follows_ && !can_follow);
  const bool would_pay = chooses && !is_eager_ && choose_way(*restless_, can_follow);
  if (is_eager_) follows_ = can_follow && rounds_this_way_ % 3 != 0;
  if (!follows_) restless_ = costs_.gathered(std::move(*restless_), round.length + kSpareGenerations, round.length);
  for (Box& box : written) box = box.grown(plan_.problem().reach(kSpareGenerations));
  // A survey of all its own cells has seen what was written, but its neighbours' have not.
  told_ = *restless_;
  told_.insert(told_.end(), written.begin(), written.end());
  if (candidates_) restless_ = told_;
  std::erase_if(told_, [&](const Box& box) { return !layout_.nears_edge(box, round.length + kSpareGenerations); });

  const bool pays_now = pays(*restless_, round.length);
  tries_to_skip_ = pays_now && round.length % round.lag == 0;
  // A round that is cut short tells little of the next.
  is_promising_ = pays_now || would_pay || (round.length < best_length_ && pays(*restless_, best_length_));
  return told_;
}

Box QuietBlock::restless_hull() const {
  if (!restless_) return block_.owned();
  Box hull;
  for (const Box& box : *restless_) hull = hull.hull(box);
  return hull;
}

std::optional<Index> QuietBlock::step_excerpts(const WatchedRound& round) {
  const Arrangement arrangement = layout_.arrange(candidates_.value(), round.length);
  if (!excerpts_.fits(arrangement)) return std::nullopt;
  timed(round, [&] { excerpts_.advance(arrangement, round.length); });
  Index cells = 0;
  for (const Box& box : candidates_.value()) cells += box.cells();
  return cells * round.length;
}

std::optional<Index> QuietBlock::follow(const WatchedRound& round, std::vector<Box> restless) {
  constexpr int kMaxRoundsToGoOn = 3;
  const Point spare = plan_.problem().reach(kSpareGenerations);
  const Point reach = plan_.problem().reach(round.length + kSpareGenerations + plan_.halo_depth());
  std::vector<Box> near_ghosts = told_;
  for (const Box& box : std::span(restless).subspan(restless_.value().size()))
    add_images(plan_.problem(), box.grown(reach), block_.owned(), near_ghosts);
  for (Box& box : restless) box = box.grown(spare);
  const bool goes_on = rounds_to_go_on_ > 0 && near_ghosts.empty();
  kernels::MicrotileStepper::Result result;
  timed(round, [&] { result = excerpts_.follow(restless, round.length, goes_on); });
  if (!result.is_done) return std::nullopt;
  rounds_to_go_on_ = goes_on ? rounds_to_go_on_ - 1 : near_ghosts.empty() ? kMaxRoundsToGoOn : 0;
  changing_ = std::move(result.changing);
  return result.cell_updates;
}

std::optional<Index> QuietBlock::step(const WatchedRound& round, std::span<const Box> heard) {
  candidates_.reset();
  std::optional<Index> updates;
  if (is_promising_ && restless_) {
    std::vector<Box> restless = *restless_;
    std::ranges::sort(told_, {}, corners_of);
    std::ranges::copy_if(heard, std::back_inserter(restless), [&](const Box& box) {
      return !std::ranges::binary_search(told_, corners_of(box), {}, corners_of);
    });
    candidates_ = layout_.reached_from(restless, round.length + kSpareGenerations);
    const bool follows = follows_ && tries_to_skip_;
    if (follows) updates = follow(round, std::move(restless));
    if (!updates && (follows_ || candidates_->size() > restless_->size()))
      candidates_ = costs_.gathered(std::move(*candidates_), 0, round.length);
    if (!follows && tries_to_skip_) updates = step_excerpts(round);
    if (!updates && tries_to_skip_ && !is_eager_) candidates_.reset();
  }
  if (!changing_) rounds_to_go_on_ = 0;
  skipping_length_ = updates ? std::optional(round.length) : std::nullopt;
  // What it saves pays for the next look at all of it.
  if (updates) next_survey_ -= std::min<Index>(next_survey_, static_cast<Index>(kSteppingPerLook / 4) * round.length);
  if (!updates) excerpts_.clear_up();
  return updates;
}

std::vector<BoxWork> QuietBlock::work() const {
  if (!skipping_length_ || !candidates_) return {{block_.owned(), real(block_.owned().cells())}};
  const Index length = *skipping_length_;
  const double each = costs_.dense_seconds(length) / real(block_.owned().cells());
  std::vector<BoxWork> all;
  for (const Box& box : changing_ ? *changing_ : *candidates_) {
    const double seconds = changing_
                               ? costs_.microtile_seconds({&box, 1}, length, block_.stepper().microtiles()->size()) -
                                     costs_.waiting_seconds()
                               : costs_.box_seconds(box, length);
    all.push_back({box, seconds / each});
  }
  return all;
}

}  // namespace halocell::engine
