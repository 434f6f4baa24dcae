#include "simulation/balance/balancer.hpp"

#include <numeric>
#include <utility>

#include "model/fit.hpp"

namespace halocell::simulation {
namespace {

/// Of the stepping time. Less is within the noise of a shared machine.
constexpr double kLeastGain = 0.15;
constexpr std::size_t kFewestStretches = 3;

template <class Items, class Value>
std::vector<double> each_of(const Items& items, const Value& value) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), value);
  return values;
}

double total_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double seconds_per_generation(const Stretch& stretch) { return stretch.seconds / real(stretch.generations); }

double seconds_per_work(const Stretch& stretch) {
  return seconds_per_generation(stretch) / std::max(total_of(each_of(stretch.devices, &DeviceLoad::work)), 1.0);
}

/// A device differs from the others only if it did so, and in the same way, every time.
double lasting_slowness(const std::vector<double>& found) {
  constexpr double kAlike = 1.1;
  const auto [least, most] = std::ranges::minmax(found);
  return least > kAlike || most < 1 / kAlike ? model::quantile(found, 0.5) : 1;
}

std::vector<double> work_of_blocks(const WorkMap& map, const Partition& partition) {
  std::vector<double> work(partition.blocks());
  for (Index block = 0; block < partition.blocks(); ++block) work[block] = map.work_in(partition.box(block));
  return work;
}

}  // namespace

// A device with little work and little time tells nothing of its speed: what it takes is the cost of any round.
Balancer::Paces Balancer::paces_in(const Stretch& stretch) {
  const double longest = std::ranges::max(each_of(stretch.devices, &DeviceLoad::busy_seconds));
  const double most = std::ranges::max(each_of(stretch.devices, &DeviceLoad::work));
  const auto is_idle = [&](const DeviceLoad& device) {
    return device.work <= 0 || (device.work < most / 4 && device.busy_seconds < longest / 2);
  };
  double fixed = longest;
  for (const DeviceLoad& device : stretch.devices) {
    if (is_idle(device)) fixed = std::min(fixed, std::max(device.busy_seconds - longest * device.work / most, 0.0));
  }
  if (std::ranges::none_of(stretch.devices, is_idle)) fixed = 0;
  const auto pace_of = [&](const DeviceLoad& device) {
    return std::max(device.busy_seconds - fixed, longest / 1000) / device.work;
  };
  std::vector<double> paces;
  for (const DeviceLoad& device : stretch.devices) {
    if (!is_idle(device)) paces.push_back(pace_of(device));
  }
  std::ranges::sort(paces);
  const double usual = paces[(paces.size() - 1) / 2];
  return {fixed / real(stretch.generations), usual / real(stretch.generations),
          each_of(stretch.devices, [&](const DeviceLoad& each) { return is_idle(each) ? 1 : pace_of(each) / usual; })};
}

double Balancer::busiest(std::span<const double> seconds) const {
  double most = 0;
  for (auto first = seconds.begin(); first != seconds.end(); first += in_turn_)
    most = std::max(most, std::accumulate(first, first + in_turn_, 0.0));
  return most;
}

bool Balancer::is_uneven(const Stretch& stretch) const {
  const std::vector<double> busy = each_of(stretch.devices, &DeviceLoad::busy_seconds);
  const double mean = total_of(busy) * real(in_turn_) / real(std::ssize(busy));
  return total_of(each_of(stretch.devices, &DeviceLoad::work)) > 0 &&
         busiest(busy) - mean > kLeastGain * stretch.seconds;
}

std::span<const Stretch> Balancer::latest(double seconds) const {
  for (std::size_t count = 1; count <= stretches_.size(); ++count) {
    seconds -= stretches_[stretches_.size() - count].seconds;
    if (seconds <= 0 && count >= kFewestStretches) return std::span(stretches_).last(count);
  }
  return {};
}

double Balancer::stretch_seconds() const {
  constexpr double kLongestSeconds = 10;
  return std::max(std::clamp(seconds_since_move_ / 8, kShortestStretchSeconds, kLongestSeconds),
                  std::min(seconds_since_move_, patience_seconds_) / 16);
}

bool Balancer::take(Stretch stretch) {
  constexpr std::size_t kMostStretches = 64;
  stepping_seconds_ += stretch.seconds;
  seconds_since_move_ += stretch.seconds;
  uneven_seconds_ = is_uneven(stretch) ? uneven_seconds_ + stretch.seconds : 0;
  if (uneven_seconds_ == 0 && !trial_) {
    stretches_.clear();
    return false;
  }
  if (stretches_.size() == kMostStretches) stretches_.erase(stretches_.begin());
  stretches_.push_back(std::move(stretch));
  if (stretches_.size() < kFewestStretches) return false;
  if (trial_) {
    if (std::ranges::min(each_of(stretches_, seconds_per_work)) > trial_->seconds_per_work) return true;
    trial_.reset();
    if (!std::ranges::all_of(stretches_, std::bind_front(&Balancer::is_uneven, this))) stretches_.clear();
    return false;
  }
  // However wrong its forecasts are, moves take a bounded share of the time.
  return stepping_seconds_ >= std::max(resting_until_seconds_, 4 * moving_seconds_);
}

double Balancer::least_gain(std::span<const Stretch> stretches, std::span<const double> from,
                            std::span<const double> to) const {
  return std::ranges::min(each_of(stretches, [&](const Stretch& stretch) {
    const Paces paces = paces_in(stretch);
    const auto time_with = [&](std::span<const double> work) {
      std::vector<double> seconds(work.size());
      for (std::size_t i = 0; i < work.size(); ++i)
        seconds[i] = paces.fixed + paces.usual * paces.slowness[i] * work[i];
      return busiest(seconds);
    };
    const double busy_share = busiest(each_of(stretch.devices, &DeviceLoad::busy_seconds)) / stretch.seconds;
    return time_with(from) > 0 ? std::min(busy_share, 1.0) * (1 - time_with(to) / time_with(from)) : 0;
  }));
}

std::optional<CutMove> Balancer::decide(const Problem& problem, const WorkMap& map, const Outlook& outlook) {
  constexpr double kPayback = 3;
  const Partition& partition = map.partition();
  const double seconds_left = outlook.generations * seconds_per_generation(stretches_.back());
  if (trial_) {
    const CutMove back = std::exchange(trial_, {})->back;
    patience_seconds_ *= 8;
    stretches_.clear();
    return kLeastGain * seconds_left > outlook.move_seconds ? std::optional(back) : std::nullopt;
  }
  if (seconds_left < kPayback * outlook.move_seconds) return std::nullopt;

  // Uneven work is counted, and can be acted on at once. A slow device is only timed, and may be so for a moment.
  slowness_.resize(partition.blocks(), 1);
  CutMove move{.slowness = slowness_};
  std::span<const Stretch> stretches = latest(patience_seconds_);
  if (stretches.empty()) {
    stretches = latest(0);
  } else {
    std::vector<Paces> paces(stretches.size());
    std::ranges::transform(stretches, paces.begin(), paces_in);
    for (Index i = 0; i < partition.blocks(); ++i)
      move.slowness[i] = lasting_slowness(each_of(paces, [&](const Paces& each) { return each.slowness[i]; }));
  }
  move.cuts = choose_cuts(problem, map, move.slowness, outlook.limits);
  move.gain = least_gain(stretches, work_of_blocks(map, partition),
                         work_of_blocks(map, Partition(problem, partition.split(), move.cuts)));
  const bool has_lasted = move.gain * uneven_seconds_ >= outlook.move_seconds / 2;
  if (move.gain < kLeastGain || !has_lasted || move.gain * seconds_left < kPayback * outlook.move_seconds)
    return std::nullopt;
  return move;
}

void Balancer::moved(const Partition& from, const CutMove& move, double seconds) {
  std::optional<Trial> trial;
  if (move.gain > 0 && move.slowness != slowness_) {
    patience_seconds_ *= 2;
    trial = {{all_cuts(from), slowness_}, model::quantile(each_of(latest(0), seconds_per_work), 0.5)};
  }
  forget();
  moving_seconds_ += seconds;
  slowness_ = move.slowness;
  trial_ = std::move(trial);
}

void Balancer::failed() { resting_until_seconds_ = 8 * stepping_seconds_; }

void Balancer::forget() {
  stretches_.clear();
  trial_.reset();
  uneven_seconds_ = seconds_since_move_ = 0;
}

}  // namespace halocell::simulation
