#include "workloads/divide/tuner.hpp"

#include "tune/search.hpp"
#include "workloads/divide/share.hpp"

namespace halocell::workloads::division {
namespace {

/// Room for any problem of a kind that has so many words, filled with random ones.
Share trial_share(Device& device, const Kind& kind, Index words) {
  const Index most_numbers = kind.is_huge() ? 1 : words / kind.fewest_words();
  const Index word_bits = Index{8} * kind.word_bytes;
  std::vector<std::uint64_t> divisors(kind.is_varying ? most_numbers : 1);
  random_numbers(std::ssize(divisors), word_bits, sizeof(std::uint64_t), 1)
      .read(0, std::as_writable_bytes(std::span(divisors)));
  for (std::uint64_t& d : divisors) d = std::max<std::uint64_t>(d, 1);
  const Problem room{most_numbers, ceil_div(words, most_numbers), kind.word_bytes, kind.is_varying};
  return {device, {room}, random_numbers(room.count, room.words * word_bits, kind.word_bytes, 0), divisors};
}

/// Searches and times one kind.
class KindSearch final : public tune::Search<Config> {
 public:
  KindSearch(Device& device, const Kind& kind, Index bytes, const KernelCache& cache)
      : words_(bytes / kind.word_bytes),
        kind_(kind),
        device_(device.description()),
        cache_(cache),
        share_(trial_share(device, kind, words_)) {}

  /// Its timings have no entries yet.
  Tuning search(double seconds, Reporter& reporter) {
    const Config winner = climb(config_for({}, std::nullopt, problem_of(words_), device_), seconds, reporter);
    return {{TimedDevice::of(device_), kind_, winner}, trials_};
  }

  /// Lowers the entries that it beats, and adds those that are missing.
  void time_sizes(Timings& timings) {
    const auto enter = [](model::Curve& curve, Index count, double seconds) {
      const auto place = std::ranges::lower_bound(curve.entries, real(count), {}, &model::Curve::Entry::x);
      if (place == curve.entries.end() || place->x != real(count)) {
        curve.entries.insert(place, {real(count), seconds});
      } else {
        place->y = std::min(place->y, seconds);
      }
    };
    const auto time_batch = [&](const Problem& problem) {
      const double seconds = time(problem, timings.config, 2);
      const Index length = kind_.is_huge() ? problem.words : cut_of(problem, timings.config).padded_row_words();
      enter(timings.number_seconds, length, seconds / real(problem.count));
      return seconds;
    };
    const Problem full = problem_of(words_);
    enter(timings.problem_seconds, full.count * full.words, time_batch(full));
    for (Index words = words_ / 4; words >= kClassWords.back(); words /= 4) {
      const Problem smaller = problem_of(words);
      enter(timings.problem_seconds, smaller.count * smaller.words, time(smaller, timings.config, 3));
    }
    if (kind_.is_huge()) return;
    const Index fewest = kind_.fewest_words();
    for (const Index length : {fewest, (2 * fewest + full.words) / 3, (fewest + 2 * full.words) / 3})
      time_batch({words_ / length, length, kind_.word_bytes, kind_.is_varying});
  }

 private:
  Problem problem_of(Index words) const {
    const Index length = kind_.is_huge() ? words : kClassWords.at(kind_.length_class);
    return {words / length, length, kind_.word_bytes, kind_.is_varying};
  }

  Cut cut_of(const Problem& problem, const Config& config) const {
    return {problem, config, kind_.is_huge() && wants_pieces(config, device_.processors)};
  }

  /// The least of a few tries, since what disturbs one only ever slows it.
  double time(const Problem& problem, const Config& config, int tries) {
    share_.reshape(problem);
    share_.configure(cut_of(problem, config), cache_);
    double least = INFINITY;
    for (int i = 0; i < tries; ++i) {
      const Stopwatch watch;
      share_.reduce();
      share_.divide();
      share_.wait();
      least = std::min(least, watch.seconds());
    }
    return least;
  }

  std::vector<Config> untried_neighbours(const Config& config) override {
    const auto& [method, lanes, lane_words] = config;
    const scheme::Method scanning = method == scheme::kSerial ? scheme::kJebelean : method;
    std::vector<Config> near;
    for (const Config& each : {Config{scheme::kSerial, 1, lane_words},
                               {scheme::kJebelean, lanes, lane_words},
                               {scheme::kTakahashi, lanes, lane_words},
                               {scanning, lanes * 2, lane_words},
                               {scanning, lanes / 2, lane_words},
                               {scanning, lanes * 2, lane_words / 2},
                               {scanning, lanes / 2, lane_words * 2},
                               {method, lanes, lane_words * 2},
                               {method, lanes, lane_words / 2}}) {
      const bool is_sensible = each.lanes >= 1 && each.lanes <= std::min<Index>(kWarpLanes, problem_of(words_).words) &&
                               each.lane_words >= 1 && each.lane_words <= scheme::kMaxLaneWords;
      if (is_sensible && trial_of(each) == trials_.end()) near.push_back(each);
    }
    return near;
  }

  void compile(const Config& config) const override {
    const Problem problem = problem_of(words_);
    cache_.binaries({program_of(problem, cut_of(problem, config).form, device_)}, device_);
  }

  double rate(const Config& config) override {
    const Problem problem = problem_of(words_);
    const double seconds = time(problem, config, 3);
    if (trial_of(config) == trials_.end()) trials_.push_back({config});
    return trial_of(config)->words_per_second = real(problem.count * problem.words) / seconds;
  }

  std::vector<Trial>::iterator trial_of(const Config& config) {
    return std::ranges::find(trials_, config, &Trial::config);
  }

  Index words_;
  Kind kind_;
  const DeviceDescription& device_;
  const KernelCache& cache_;
  Share share_;
  std::vector<Trial> trials_;
};

std::vector<Kind> kinds_for(const api::DivisionTuningSpec& spec, const DeviceDescription& device) {
  std::vector<Kind> kinds;
  for (const int word_bytes : {4, 8}) {
    if (spec.word && *spec.word != 8 * word_bytes) continue;
    const Problem alone{1, ceil_div(spec.bits.value_or(1), Index{8} * word_bytes), word_bytes};
    for (const bool is_varying : {false, true}) {
      for (int length = 0; length <= kHugeClass; ++length) {
        // Long numbers are a batch or are huge, as their count has it.
        const bool is_wanted = length == Kind::of(alone, false).length_class ||
                               length == Kind::of(alone, alone.is_huge(device)).length_class;
        if (!spec.bits || is_wanted) kinds.push_back({word_bytes, is_varying, length});
      }
    }
  }
  return kinds;
}

}  // namespace

std::vector<Tuning> tune_divisions(const Hardware& hardware, const api::DivisionTuningSpec& spec, Reporter& reporter) {
  const DeviceDescription& device = hardware.description();
  const Index mebibytes = device.kind == DeviceKind::kCuda ? 256 : std::clamp(8 * device.processors, 64, 512);
  const Index bytes = spec.trial_bytes.value_or(mebibytes << 20);
  hardware.check_room("the trials", 4 * real(bytes), 2 * real(bytes));
  const KernelCache cache = KernelCache().remembering();
  const std::vector<Kind> kinds = kinds_for(spec, device);
  std::vector<Tuning> tunings;
  // Another program may slow a device for seconds, so a kind's rounds lie far apart.
  constexpr int kRounds = 3;
  for (std::size_t turn = 0; turn < kRounds * kinds.size(); ++turn) {
    if (reporter.wants_interrupt()) throw api::Interrupted("interrupted");
    const std::size_t i = turn % kinds.size();
    KindSearch trials(*hardware.devices.front(), kinds[i], bytes, cache);
    if (i == tunings.size()) {
      reporter.note("tuning " + kinds[i].title());
      tunings.push_back(trials.search(spec.seconds / real(std::ssize(kinds)), reporter));
    }
    trials.time_sizes(tunings[i].timings);
    keep(tunings[i].timings);
  }
  return tunings;
}

}  // namespace halocell::workloads::division
