// Sums of the powers of some observables over a series of samples.
#pragma once

#include <span>
#include <vector>

#include "compiler/ir/observable.hpp"
#include "plan/record.hpp"

namespace halocell::simulation {

inline Moments plus(Moments a, const Moments& b, double factor = 1) {
  for (std::size_t power = 0; power < kPowers; ++power) a[power] += factor * b[power];
  return a;
}

/// Samples are summed in blocks. When kMaxBlocks are full they are merged in pairs, so blocks outgrow any correlation
/// time and memory stays bounded.
class RunningMeans {
 public:
  static constexpr Index kMaxBlocks = 64;

  explicit RunningMeans(std::size_t observables) : observables_(observables) {}

  /// A value for each observable.
  void add(std::span<const double> values);
  Index samples() const { return samples_; }
  /// By block, and then by observable.
  const std::vector<Moments>& sums() const { return sums_; }
  /// Takes back what those two gave. Throws InputError if they do not go together.
  void restore(Index samples, std::vector<Moments> sums);

  /// The last may not be full.
  static Index blocks_for(Index samples) { return ceil_div(samples, length_for(samples)); }
  Index block_length() const { return length_for(samples_); }
  Index full_blocks() const { return samples_ / block_length(); }
  /// The sums of one observable over a block, and over all the samples.
  const Moments& block(Index number, std::size_t observable) const { return sums_[number * observables_ + observable]; }
  Moments total(std::size_t observable) const;

 private:
  static Index length_for(Index samples);
  void merge_pairs();

  std::size_t observables_;
  Index samples_ = 0;
  std::vector<Moments> sums_;
};

}  // namespace halocell::simulation
