#include "workloads/divide/tuner.hpp"

#include <set>

#include "tune/search.hpp"
#include "workloads/divide/share.hpp"

namespace halocell::workloads::division {
namespace {

/// Room for any problem of so many bytes, filled with random words. No half of a wide divisor is 0.
Share trial_share(Device& device, Index bytes) {
  const Problem room{.count = bytes / 4, .word_bytes = 4, .is_varying = true};
  std::vector<std::uint64_t> divisors(room.count);
  random_numbers(room.count, 32, sizeof(std::uint64_t), 1).read(0, std::as_writable_bytes(std::span(divisors)));
  std::ranges::replace(divisors, 0, 1);
  return {device, {room}, random_numbers(room.count, 32, room.word_bytes, 0), divisors};
}

/// Those that a kind is timed at, besides the one that it is tuned at. A number's time jumps where it passes a power of
/// two, and needs more lanes or segments. Lengths very near one are no guide to others, since their rows meet in the
/// same sets of a cache.
std::set<Index> lengths_to_time(const Kind& kind) {
  constexpr Index kLongestJump = 1 << 14;
  const Index most = kind.is_huge() ? kLongestJump : kind.most_words();
  std::set<Index> lengths{kind.fewest_words()};
  for (Index half = std::max<Index>(kind.fewest_words() - 1, 1); half < most; half *= 2) {
    const Index aside = std::min<Index>(half / 16, 25) | 1;
    lengths.insert({half + aside, half + half / 2 + aside, 2 * half - aside, 2 * half});
  }
  if (kind.is_huge()) lengths.insert({4 * most + 1, 64 * most + 1});
  return lengths;
}

/// Searches and times one kind.
class KindSearch final : public tune::Search<Config> {
 public:
  KindSearch(Share& share, const DeviceDescription& device, const Kind& kind, Index bytes, const KernelCache& cache)
      : words_(bytes / kind.word_bytes), kind_(kind), device_(device), cache_(cache), share_(share) {}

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
    const Problem full = problem_of(words_);
    std::vector<Problem> batches{full};
    for (const Index length : lengths_to_time(kind_)) {
      if (length <= words_ && length != full.words) batches.push_back(batch_of(length));
    }
    compile(batches, timings.config);
    for (const Problem& batch : batches) {
      const double seconds = time(batch, timings.config, 2);
      enter(timings.number_seconds, batch.words, seconds / real(batch.count));
      if (batch.words == full.words) enter(timings.problem_seconds, full.count * full.words, seconds);
    }
    // A problem that fits in a cache takes several passes to settle there.
    constexpr int kSettlingTries = 7;
    const Index fewest = std::max(kClassWords.back(), kind_.fewest_words());
    for (Index words = words_ / 4; words >= fewest; words /= words * 64 > words_ ? 2 : 4) {
      const Problem smaller = problem_of(words);
      enter(timings.problem_seconds, smaller.count * smaller.words, time(smaller, timings.config, kSettlingTries));
    }
  }

 private:
  Problem problem_of(Index words) const {
    const Index length = kind_.is_huge() ? words : kClassWords.at(kind_.length_class);
    return {words / length, length, kind_.word_bytes, kind_.is_varying};
  }

  Problem batch_of(Index length) const { return {words_ / length, length, kind_.word_bytes, kind_.is_varying}; }

  /// A config must also suit a length that fills neither its lanes nor whole lines of memory.
  std::vector<Problem> judged() const {
    const Problem full = problem_of(words_);
    if (kind_.is_huge()) return {full};
    return {full, batch_of((full.words * 3 / 4) | 1)};
  }

  /// The least of a few tries, since what disturbs one only ever slows it.
  double time(const Problem& problem, const Config& config, int tries) {
    share_.reshape(problem);
    share_.configure({problem, config}, cache_);
    double least = INFINITY;
    for (int i = 0; i < tries; ++i) {
      const Stopwatch watch;
      share_.divide();
      share_.wait();
      least = std::min(least, watch.seconds());
    }
    return least;
  }

  std::vector<Config> untried_neighbours(const Config& config) override {
    const auto& [method, lanes, lane_words] = config;
    const Problem problem = problem_of(words_);
    const scheme::Method scanning = method == scheme::kSerial ? scheme::kJebelean : method;
    std::vector<Config> near;
    for (const Config& each : {Config{scheme::kSerial, 1, lane_words},
                               {scheme::kSerial, 1, lane_words * 2},
                               {scheme::kJebelean, lanes, lane_words},
                               {scheme::kTakahashi, lanes, lane_words},
                               {scanning, lanes * 2, lane_words},
                               {scanning, lanes / 2, lane_words},
                               {scanning, lanes * 2, lane_words / 2},
                               {scanning, lanes / 2, lane_words * 2},
                               {method, lanes, lane_words * 2},
                               {method, lanes, lane_words / 2}}) {
      if (each.lanes < 1 || each.lanes > std::min<Index>(kWarpLanes, problem.words) || each.lane_words < 1) continue;
      const Config taken = config_for({each.method, each.lanes, each.lane_words}, std::nullopt, problem, device_);
      if (trial_of(taken) == trials_.end() && std::ranges::count(near, taken) == 0) near.push_back(taken);
    }
    return near;
  }

  void compile(const std::vector<Problem>& problems, const Config& config) const {
    std::vector<Program> programs;
    for (const Problem& problem : problems) {
      Program program = program_of(problem, {problem, config}, device_);
      if (std::ranges::count(programs, program.flags, &Program::flags) == 0) programs.push_back(std::move(program));
    }
    cache_.binaries(programs, device_);
  }

  void compile(const Config& config) const override { compile(judged(), config); }

  double rate(const Config& config) override {
    double words = 0;
    double seconds = 0;
    for (const Problem& problem : judged()) {
      words += real(problem.count * problem.words);
      seconds += time(problem, config, 3);
    }
    if (trial_of(config) == trials_.end()) trials_.push_back({config});
    return trial_of(config)->words_per_second = words / seconds;
  }

  std::vector<Trial>::iterator trial_of(const Config& config) {
    return std::ranges::find(trials_, config, &Trial::config);
  }

  Index words_;
  Kind kind_;
  const DeviceDescription& device_;
  const KernelCache& cache_;
  Share& share_;
  std::vector<Trial> trials_;
};

std::vector<Kind> kinds_for(const api::DivisionTuningSpec& spec) {
  std::vector<Kind> kinds;
  for (const int word_bytes : {4, 8}) {
    if (spec.word && *spec.word != 8 * word_bytes) continue;
    const Kind wanted = Kind::of({1, ceil_div(spec.bits.value_or(1), Index{8} * word_bytes), word_bytes});
    for (const bool is_varying : {false, true}) {
      for (int length = 0; length <= kHugeClass; ++length) {
        if (!spec.bits || length == wanted.length_class) kinds.push_back({word_bytes, is_varying, length});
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
  Share share = trial_share(*hardware.devices.front(), bytes);
  const KernelCache cache = KernelCache().remembering();
  const std::vector<Kind> kinds = kinds_for(spec);
  std::vector<Tuning> tunings;
  // Another program may slow a device for seconds, so a kind's rounds lie far apart.
  constexpr int kRounds = 3;
  for (std::size_t turn = 0; turn < kRounds * kinds.size(); ++turn) {
    if (reporter.wants_interrupt()) throw api::Interrupted("interrupted");
    const std::size_t i = turn % kinds.size();
    KindSearch trials(share, device, kinds[i], bytes, cache);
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
