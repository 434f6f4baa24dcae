#include "simulation/observers/error_bars.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halocell::simulation {
namespace {

using Chains = std::span<const RunningMeans* const>;
using OfMoments = std::function<double(const Moments&)>;

/// Autocorrelation times that all chains must span together, and each of several by itself. With fewer, the runs that
/// pass are those which have missed a rare excursion, and so find both the time and the error too small.
constexpr double kTimesInAll = 500;
constexpr double kTimesInEach = 25;
/// From this many on, the scatter between chains is enough to go by.
constexpr std::size_t kManyChains = 16;
constexpr Index kFewestBlocks = RunningMeans::kMaxBlocks / 2;

Moments mean_of(const Moments& sums, Index count) {
  Moments means = sums;
  for (double& mean : means) mean /= static_cast<double>(count);
  return means;
}

/// What a jackknife finds of a function, from its values with each block or chain left out in turn.
class Scatter {
 public:
  explicit Scatter(std::vector<double> values) : deviations_(std::move(values)) {
    // Deviations from one of the values lose no digits.
    const double origin = deviations_.front();
    for (double& value : deviations_) value -= origin;
    const double mean = std::reduce(deviations_.begin(), deviations_.end()) / count();
    for (double& value : deviations_) value -= mean;
    constexpr double kRounding = 1e-14;
    squares_ = product_at(0);
    if (squares_ <= count() * std::pow(kRounding * origin, 2)) squares_ = 0;
  }

  /// Of the function's estimate, if the parts are independent.
  double variance() const { return squares_ * (count() - 1) / count(); }
  double correlation(std::size_t lag) const { return squares_ > 0 ? product_at(lag) / squares_ : 0; }

  /// The same for parts that follow each other in time. Beyond the first lag, only a clear correlation counts.
  double variance_in_time() const {
    constexpr double kClear = 0.25;
    double sum = std::max(correlation(1), 0.0);
    for (std::size_t lag = 2; sum > kClear && correlation(lag) > kClear; ++lag) sum += correlation(lag);
    return variance() * (1 + 2 * sum);
  }

  /// One excursion is too few to tell how often they come.
  bool has_one_outlier() const {
    return squares_ > 0 && std::ranges::any_of(deviations_, [&](double each) { return 2 * each * each > squares_; });
  }

 private:
  double count() const { return static_cast<double>(deviations_.size()); }
  double product_at(std::size_t lag) const {
    double sum = 0;
    for (std::size_t i = lag; i < deviations_.size(); ++i) sum += deviations_[i] * deviations_[i - lag];
    return sum;
  }

  std::vector<double> deviations_;
  double squares_ = 0;
};

/// One observable of all the chains.
class Series {
 public:
  Series(Chains chains, std::size_t observable) : chains_(chains), observable_(observable) {
    for (const RunningMeans* chain : chains) {
      sums_ = plus(sums_, chain->total(observable));
      samples_ += chain->samples();
      shortest_ = std::min(shortest_, chain->samples());
    }
    if (shortest_ < 2) return;
    moves_ = std::ranges::any_of(chains, [&](const RunningMeans* chain) {
      return between_blocks(*chain, [](const Moments& moments) { return moments[0]; }).variance() > 0;
    });
    for (const std::size_t power : {1, 2}) {
      const OfMoments moment = [power](const Moments& moments) { return moments[power - 1]; };
      const double spread = means()[2 * power - 1] - std::pow(means()[power - 1], 2);
      const double of_mean = variance(moment);
      // Samples scatter at least as much as their mean, though rounding may lose that.
      if (of_mean > 0)
        time_ = std::max(time_, static_cast<double>(samples_) * of_mean / (2 * std::max(spread, of_mean)));
      check_blocks(moment);
    }
  }

  Moments means() const { return mean_of(sums_, samples_); }

  MeanEstimate estimate(const std::string& name, std::size_t power, const OfMoments& function,
                        const Sampling& sampling) const {
    MeanEstimate estimate{name, static_cast<int>(power), function(means())};
    const double of_mean = shortest_ < 2 ? 0 : variance(function);
    estimate.withheld = verdict(estimate.mean, of_mean);
    if (estimate.withheld == Withheld::kNo) estimate.error = std::sqrt(of_mean);
    if (moves_ && time_ > 0 && std::isfinite(time_))
      estimate.autocorrelation_steps = time_ * static_cast<double>(sampling.every);
    if (estimate.withheld == Withheld::kTooShort || estimate.withheld == Withheld::kDrifting) {
      // With room to spare, since the time that a short run finds is too small.
      const double samples = std::max({4 * static_cast<double>(shortest_), 2 * kTimesInAll, 3 * samples_needed()});
      const double steps = static_cast<double>(sampling.burn_in) + samples * static_cast<double>(sampling.every);
      const double unit = std::pow(10.0, std::floor(std::log10(steps)) - 1);
      estimate.steps_needed = static_cast<Index>(std::fmin(std::ceil(steps / unit) * unit, kMaxGenerations));
    }
    return estimate;
  }

 private:
  Scatter between_blocks(const RunningMeans& chain, const OfMoments& function) const {
    const std::vector<Moments> blocks = chain.blocks(observable_);
    Moments all{};
    for (const Moments& block : blocks) all = plus(all, block);
    std::vector<double> values(blocks.size());
    std::ranges::transform(blocks, values.begin(), [&](const Moments& block) {
      return function(mean_of(plus(all, block, -1), (std::ssize(blocks) - 1) * chain.block_length()));
    });
    return Scatter(values);
  }

  /// Of the function of the means. A few chains' scatter may be small by chance, so their blocks count too.
  double variance(const OfMoments& function) const {
    double within = 0;
    std::vector<double> values;
    for (const RunningMeans* chain : chains_) {
      const double share = static_cast<double>(chain->samples()) / static_cast<double>(samples_);
      if (chains_.size() < kManyChains) within += share * share * between_blocks(*chain, function).variance_in_time();
      if (chains_.size() > 1)
        values.push_back(function(mean_of(plus(sums_, chain->total(observable_), -1), samples_ - chain->samples())));
    }
    return values.empty() ? within : std::max(Scatter(values).variance(), within);
  }

  void check_blocks(const OfMoments& moment) {
    if (chains_.size() == 1) {
      // A slow change may be too slight to lengthen the time, and still be most of the error.
      constexpr double kMaxCorrelation = 0.5;
      const Scatter blocks = between_blocks(*chains_.front(), moment);
      unresolved_ = unresolved_ || blocks.correlation(1) > kMaxCorrelation || blocks.has_one_outlier();
      return;
    }
    // Chains from one start share what is left of it, which their scatter does not show. Their halves do.
    constexpr double kSignificant = 3.5;
    double change = 0;
    for (const RunningMeans* chain : chains_) {
      const std::vector<Moments> blocks = chain->blocks(observable_);
      for (std::size_t i = 0; i < blocks.size() / 2; ++i) {
        change += moment(plus(blocks[i], blocks[blocks.size() - 1 - i], -1)) / static_cast<double>(samples_);
      }
    }
    drifts_ = drifts_ ||
              change * change > kSignificant * kSignificant * variance(moment) + 1e-28 * std::pow(moment(means()), 2);
  }

  /// In each chain.
  double samples_needed() const {
    return time_ * std::max(kTimesInAll / static_cast<double>(chains_.size()), kTimesInEach);
  }

  Withheld verdict(double mean, double of_mean) const {
    if (!std::isfinite(mean) || !std::isfinite(of_mean)) return Withheld::kUndefined;
    if (shortest_ < kFewestBlocks) return Withheld::kTooShort;
    if (drifts_) return Withheld::kDrifting;
    if (!moves_ || of_mean == 0 || time_ == 0) return Withheld::kNeverMoved;
    return unresolved_ || static_cast<double>(shortest_) < samples_needed() ? Withheld::kTooShort : Withheld::kNo;
  }

  Chains chains_;
  std::size_t observable_;
  Moments sums_{};
  Index samples_ = 0;
  Index shortest_ = kMaxGenerations;
  /// The integrated autocorrelation time, in samples, of the observable or of its square. Independent ones have 1/2.
  double time_ = 0;
  bool moves_ = false;
  bool unresolved_ = false;
  bool drifts_ = false;
};

}  // namespace

std::vector<MeanEstimate> estimates_of(Chains chains, const std::vector<Observable>& observables,
                                       const Sampling& sampling) {
  std::vector<MeanEstimate> all;
  if (std::ranges::all_of(chains, [](const RunningMeans* chain) { return chain->samples() == 0; })) return all;
  for (std::size_t i = 0; i < observables.size(); ++i) {
    const Series series(chains, i);
    for (std::size_t power = 1; power <= kPowers; ++power) {
      all.push_back(series.estimate(
          observables[i].name, power, [power](const Moments& moments) { return moments[power - 1]; }, sampling));
    }
    for (const Response& response : observables[i].responses) {
      const auto value = [&](const Moments& moments) {
        return response.value(moments, static_cast<double>(sampling.cells));
      };
      all.push_back(series.estimate(response.name, 1, value, sampling));
    }
  }
  return all;
}

}  // namespace halocell::simulation
