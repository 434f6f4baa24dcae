#include "simulation/observers/running_means.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"

namespace halocell::simulation {

Index RunningMeans::length_for(Index samples) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(samples / (kMaxBlocks / 2), 1))));
}

void RunningMeans::add(std::span<const double> values) {
  const Index length = block_length();
  if (samples_ % length == 0) sums_.resize(sums_.size() + observables_);
  for (std::size_t i = 0; i < observables_; ++i) {
    double power = 1;
    for (double& sum : sums_[sums_.size() - observables_ + i]) sum += power *= values[i];
  }
  if (++samples_ == kMaxBlocks * length) merge_pairs();
}

void RunningMeans::merge_pairs() {
  for (std::size_t at = 0; at < sums_.size() / 2; ++at) {
    const std::size_t first = 2 * at - at % observables_;
    sums_[at] = plus(sums_[first], sums_[first + observables_]);
  }
  sums_.resize(sums_.size() / 2);
}

void RunningMeans::restore(Index samples, std::vector<Moments> sums) {
  const bool in_range = samples >= 0 && samples <= kMaxGenerations;
  samples_ = in_range ? samples : 0;
  sums_ = std::move(sums);
  if (!in_range || sums_.size() != blocks_for(samples_) * observables_) {
    throw InputError("its means have {} sums for {} samples", sums_.size(), samples);
  }
}

Moments RunningMeans::total(std::size_t observable) const {
  Moments sum{};
  for (std::size_t at = observable; at < sums_.size(); at += observables_) sum = plus(sum, sums_[at]);
  return sum;
}

}  // namespace halocell::simulation
