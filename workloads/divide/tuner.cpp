#include "workloads/divide/tuner.hpp"

#include "tune/search.hpp"
#include "workloads/divide/share.hpp"

namespace halocell::workloads::division {
namespace {

/// Searches and times one kind, on random words that `share` holds.
class KindSearch final : public tune::Search<Config> {
 public:
  KindSearch(Share& share, Index words, const Kind& kind, const DeviceDescription& device, const KernelCache& cache)
      : share_(share), words_(words), kind_(kind), device_(device), cache_(cache) {}

  Tuning tune(double seconds, Reporter& reporter) {
    const Problem problem = problem_of(words_);
    const Config winner = climb(config_for({}, std::nullopt, problem, device_), seconds, reporter);
    Timings timings{TimedDevice::of(device_), kind_, winner};
    for (Index words = words_; words >= kClassWords.back(); words /= 4) {
      const Problem smaller = problem_of(words);
      auto& entries = timings.problem_seconds.entries;
      entries.insert(entries.begin(), {real(smaller.count * smaller.words), time(smaller, winner)});
    }
    const Index longest = problem.words;
    for (const Index length : {kind_.fewest_words(), longest / 2, 3 * longest / 4, longest}) {
      const Problem other{words_ / length, length, kind_.word_bytes, kind_.is_varying};
      const double padded = real(kind_.has_pieces() ? longest : Cut(other, winner, false).padded_row_words());
      auto& entries = timings.number_seconds.entries;
      if (!entries.empty() && entries.back().x >= padded) continue;
      entries.push_back({padded, kind_.has_pieces() ? timings.problem_seconds.entries.back().y
                                                    : time(other, winner) / real(other.count)});
    }
    return {timings, trials_};
  }

 private:
  Problem problem_of(Index words) const {
    const Index length = kind_.has_pieces() ? words : kClassWords.at(kind_.length_class);
    return {words / length, length, kind_.word_bytes, kind_.is_varying};
  }

  /// The median of a few tries.
  double time(const Problem& problem, const Config& config) {
    constexpr std::size_t kTries = 7;
    share_.reshape(problem);
    share_.configure(Cut(problem, config, kind_.has_pieces()), cache_);
    std::vector<double> tries;
    while (tries.size() < kTries) {
      const Stopwatch watch;
      share_.reduce();
      share_.divide();
      share_.wait();
      tries.push_back(watch.seconds());
    }
    return model::quantile(tries, 0.5);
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
    cache_.binaries({program_of(problem, Cut(problem, config, kind_.has_pieces()).form, device_)}, device_);
  }

  double rate(const Config& config) override {
    const Problem problem = problem_of(words_);
    const double seconds = time(problem, config);
    if (trial_of(config) == trials_.end()) trials_.push_back({config});
    return trial_of(config)->words_per_second = real(problem.count * problem.words) / seconds;
  }

  std::vector<Trial>::iterator trial_of(const Config& config) { return std::ranges::find(trials_, config, &Trial::config); }

  Share& share_;
  Index words_;
  Kind kind_;
  const DeviceDescription& device_;
  const KernelCache& cache_;
  std::vector<Trial> trials_;
};

std::vector<Kind> kinds_for(const api::DivisionTuningSpec& spec, const DeviceDescription& device) {
  std::vector<Kind> kinds;
  for (const int word_bytes : {4, 8}) {
    if (spec.word && *spec.word != 8 * word_bytes) continue;
    const Problem alone{1, ceil_div(spec.bits.value_or(1), Index{8} * word_bytes), word_bytes};
    for (const bool is_varying : {false, true}) {
      for (int length = 0; length <= kClassOfPieces; ++length) {
        // Long numbers come in batches or in pieces, as their count has it.
        const bool is_wanted = length == Kind::of(alone, false).length_class ||
                               length == Kind::of(alone, alone.has_pieces(device)).length_class;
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
  for (const Kind& kind : kinds) {
    if (reporter.wants_interrupt()) throw api::Interrupted("interrupted");
    reporter.note("tuning " + kind.title());
    const Index words = bytes / kind.word_bytes;
    const Index most_numbers = kind.has_pieces() ? 1 : words / kind.fewest_words();
    std::vector<std::uint64_t> divisors(kind.is_varying ? most_numbers : 1);
    random_numbers(std::ssize(divisors), Index{8} * kind.word_bytes, sizeof(std::uint64_t), 1)
        .read(0, std::as_writable_bytes(std::span(divisors)));
    for (std::uint64_t& d : divisors) d = std::max<std::uint64_t>(d, 1);
    const Problem room{most_numbers, ceil_div(words, most_numbers), kind.word_bytes, kind.is_varying};
    Share share(*hardware.devices.front(), {room},
                random_numbers(room.count, room.words * 8 * kind.word_bytes, kind.word_bytes, 0), divisors);
    tunings.push_back(KindSearch(share, words, kind, device, cache).tune(spec.seconds / real(std::ssize(kinds)), reporter));
    keep(tunings.back().timings);
  }
  return tunings;
}

}  // namespace halocell::workloads::division
