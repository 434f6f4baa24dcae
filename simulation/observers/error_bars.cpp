#include "simulation/observers/error_bars.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halocell::simulation {
namespace {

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

/// Some series of all the chains, and the variances of functions of their means.
class Jackknife {
 public:
  Jackknife(Chains chains, std::span<const SeriesUse> uses) : chains_(chains), uses_(uses), sums_(uses.size()) {
    for (const RunningMeans* chain : chains) {
      for (std::size_t i = 0; i < uses.size(); ++i) sums_[i] = plus(sums_[i], chain->total(uses[i].series));
      samples_ += chain->samples();
      shortest_ = std::min(shortest_, chain->samples());
    }
  }

  Index samples() const { return samples_; }
  Index shortest() const { return shortest_; }

  double value(const OfMeans& function) const {
    std::vector<Moments> means(sums_.size());
    std::ranges::transform(sums_, means.begin(), [&](const Moments& sums) { return mean_of(sums, samples_); });
    return function(means);
  }

  Scatter between_blocks(const RunningMeans& chain, const OfMeans& function) const {
    const Index blocks = chain.full_blocks();
    std::vector<Moments> all(uses_.size());
    for (Index block = 0; block < blocks; ++block) {
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = plus(all[i], chain.block(block, uses_[i].series));
    }
    std::vector<Moments> others(all.size());
    std::vector<double> values(blocks);
    for (Index block = 0; block < blocks; ++block) {
      for (std::size_t i = 0; i < all.size(); ++i)
        others[i] = mean_of(plus(all[i], chain.block(block, uses_[i].series), -1), (blocks - 1) * chain.block_length());
      values[block] = function(others);
    }
    return Scatter(values);
  }

  /// A few chains' scatter may be small by chance, so their blocks count too.
  double variance(const OfMeans& function) const {
    double within = 0;
    std::vector<Moments> others(uses_.size());
    std::vector<double> values;
    for (const RunningMeans* chain : chains_) {
      const double share = real(chain->samples()) / real(samples_);
      if (chains_.size() < kManyChains) within += share * share * between_blocks(*chain, function).variance_in_time();
      if (chains_.size() == 1) return within;
      for (std::size_t i = 0; i < others.size(); ++i)
        others[i] = mean_of(plus(sums_[i], chain->total(uses_[i].series), -1), samples_ - chain->samples());
      values.push_back(function(others));
    }
    return std::max(Scatter(values).variance(), within);
  }

 private:
  Chains chains_;
  std::span<const SeriesUse> uses_;
  std::vector<Moments> sums_;
  Index samples_ = 0;
  Index shortest_ = kMaxGenerations;
};

/// Finds whether some series have run long enough for errors, and gives those of functions of their means.
class Estimator {
 public:
  Estimator(Chains chains, std::span<const SeriesUse> uses) : chains_(chains), jackknife_(chains, uses) {
    if (jackknife_.shortest() < 2) return;
    for (std::size_t place = 0; place < uses.size(); ++place) {
      const OfMeans lowest = moment(place, uses[place].has_odd_powers ? 1 : 2);
      moves_ = moves_ || std::ranges::any_of(chains, [&](const RunningMeans* chain) {
                 return jackknife_.between_blocks(*chain, lowest).variance() > 0;
               });
      if (uses[place].has_odd_powers) examine(place, uses[place].series, 1);
      examine(place, uses[place].series, 2);
    }
  }

  static OfMeans moment(std::size_t place, std::size_t power) {
    return [place, power](std::span<const Moments> means) { return means[place][power - 1]; };
  }

  MeanEstimate estimate(const std::string& name, std::size_t power, const OfMeans& function,
                        const Sampling& sampling) const {
    MeanEstimate estimate{name, static_cast<int>(power), jackknife_.value(function)};
    const double of_mean = jackknife_.shortest() < 2 ? 0 : jackknife_.variance(function);
    estimate.withheld = verdict(estimate.mean, of_mean);
    if (estimate.withheld == Withheld::kNo) estimate.error = std::sqrt(of_mean);
    if (moves_ && time_ > 0 && std::isfinite(time_)) estimate.autocorrelation_steps = time_ * real(sampling.every);
    if (estimate.withheld == Withheld::kTooShort || estimate.withheld == Withheld::kDrifting) {
      // With room to spare, since the time that a short run finds is too small.
      const double samples = std::max({4 * real(jackknife_.shortest()), 2 * kTimesInAll, 3 * samples_needed()});
      const double steps = real(sampling.burn_in) + samples * real(sampling.every);
      const double unit = std::pow(10.0, std::floor(std::log10(steps)) - 1);
      estimate.steps_needed = static_cast<Index>(std::fmin(std::ceil(steps / unit) * unit, kMaxGenerations));
    }
    return estimate;
  }

 private:
  void examine(std::size_t place, std::size_t series, std::size_t power) {
    const OfMeans function = moment(place, power);
    const double mean = jackknife_.value(function);
    const double spread = jackknife_.value(moment(place, 2 * power)) - mean * mean;
    const double of_mean = jackknife_.variance(function);
    // Samples scatter at least as much as their mean, though rounding may lose that.
    if (of_mean > 0) time_ = std::max(time_, real(jackknife_.samples()) * of_mean / (2 * std::max(spread, of_mean)));
    if (chains_.size() == 1) {
      // A slow change may be too slight to lengthen the time, and still be most of the error.
      constexpr double kMaxCorrelation = 0.5;
      const Scatter blocks = jackknife_.between_blocks(*chains_.front(), function);
      unresolved_ = unresolved_ || blocks.correlation(1) > kMaxCorrelation || blocks.has_one_outlier();
      return;
    }
    // Chains from one start share what is left of it, which their scatter does not show. Their halves do.
    constexpr double kSignificant = 3.5;
    double change = 0;
    for (const RunningMeans* chain : chains_) {
      for (Index early = 0, late = chain->full_blocks() - 1; early < late; ++early, --late)
        change +=
            plus(chain->block(early, series), chain->block(late, series), -1)[power - 1] / real(jackknife_.samples());
    }
    drifts_ = drifts_ || change * change > kSignificant * kSignificant * of_mean + 1e-28 * mean * mean;
  }

  /// In each chain.
  double samples_needed() const {
    return time_ * std::max(kTimesInAll / static_cast<double>(chains_.size()), kTimesInEach);
  }

  Withheld verdict(double mean, double of_mean) const {
    if (!std::isfinite(mean) || !std::isfinite(of_mean)) return Withheld::kUndefined;
    if (jackknife_.shortest() < kFewestBlocks) return Withheld::kTooShort;
    if (drifts_) return Withheld::kDrifting;
    if (!moves_ || of_mean == 0 || time_ == 0) return Withheld::kNeverMoved;
    return unresolved_ || real(jackknife_.shortest()) < samples_needed() ? Withheld::kTooShort : Withheld::kNo;
  }

  Chains chains_;
  Jackknife jackknife_;
  /// The longest integrated autocorrelation time, in samples, of a series or of its square. Independent ones have 1/2.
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
    const SeriesUse use{i};
    const Estimator estimator(chains, {&use, 1});
    for (std::size_t power = 1; power <= kPowers; ++power)
      all.push_back(estimator.estimate(observables[i].name, power, Estimator::moment(0, power), sampling));
    for (const Response& response : observables[i].responses) {
      const auto value = [&](std::span<const Moments> means) { return response.value(means[0], real(sampling.cells)); };
      all.push_back(estimator.estimate(response.name, 1, value, sampling));
    }
  }
  return all;
}

MeanEstimate estimate_of_means(const std::string& name, Chains chains, std::span<const SeriesUse> uses,
                               const OfMeans& function, const Sampling& sampling) {
  return Estimator(chains, uses).estimate(name, 1, function, sampling);
}

double mean_of_series(Chains chains, std::size_t series) {
  const SeriesUse use{series};
  return Jackknife(chains, {&use, 1}).value(Estimator::moment(0, 1));
}

}  // namespace halocell::simulation
