// Exact division of long unsigned integers by one word. Members mean what the flags of their names mean to
// `halocell divide`.
#pragma once

#include <halocell/jobs.hpp>

#include <span>
#include <variant>

#pragma GCC visibility push(default)

namespace halocell::api {

/// All give the same result.
enum class DivisionVariant { kAuto, kSerial, kTakahashi, kJebelean };

/// `count` numbers of one length, one after another, each with its lowest word first.
struct LongIntegers {
  std::variant<std::span<const std::uint32_t>, std::span<const std::uint64_t>> words = {};
  std::int64_t count = 1;
};

/// It takes one of `input`, `random` and `array`, and one of `divisor`, `divisors` and `divisor_array`. Arrays are
/// whole on every rank, and must last as long as the call.
struct DivisionSpec {
  std::optional<std::filesystem::path> input = {};
  std::optional<LongIntegers> array = {};
  std::optional<std::int64_t> random = {};
  std::optional<std::int64_t> bits = {};
  std::optional<int> word = {};
  std::optional<std::uint64_t> seed = {};
  std::optional<std::uint64_t> divisor = {};
  std::optional<std::filesystem::path> divisors = {};
  std::optional<std::span<const std::uint64_t>> divisor_array = {};
  std::optional<std::filesystem::path> quotient = {};
  std::optional<std::filesystem::path> remainder = {};
  /// Whether the first rank's result has the quotients. It always has the remainders.
  bool keeps_quotients = true;
  DivisionVariant variant = DivisionVariant::kAuto;
  std::optional<int> lanes = {};
  std::optional<int> lane_words = {};
  int repeats = 1;
  /// Only its devices and machine count.
  Layout layout = {};
  Flags given = {};
};

/// Words of the dividends' type.
using DivisionWords = std::variant<std::vector<std::uint32_t>, std::vector<std::uint64_t>>;

struct DivisionResult : Report {
  /// On the first rank. The quotients are laid out as the dividends are.
  DivisionWords quotients = {};
  DivisionWords remainders = {};
  /// Of the dividends: (count, words), or (words) for a file of one number.
  std::vector<std::int64_t> shape = {};
  double divide_seconds = 0;
};

Options options_of(DivisionSpec& spec);
/// As `halocell divide`.
DivisionResult divide(const DivisionSpec& spec, const Context& context = {});

struct DivisionPredictionSpec {
  /// It needs no divisor, and reads none. Without a machine, the forecast is for the devices that are here.
  DivisionSpec run = {};
  /// There is a forecast for each.
  std::vector<std::int64_t> nodes = {};
  std::optional<std::int64_t> gpus_per_node = {};
  std::optional<std::int64_t> ranks_per_node = {};
  Flags given = {};
};

/// The members are the JSON keys of `halocell predict divide`.
struct DivisionForecast {
  std::int64_t nodes = 1;
  std::int64_t devices = 1;
  double divide_seconds = 0;
  double total_seconds = 0;
  std::int64_t bytes_per_device = 0;
  bool fits = false;
  /// "calibrated" or "estimated".
  std::string grade = {};
  std::vector<std::string> unmeasured = {};
};

struct DivisionPrediction : Report {
  std::vector<DivisionForecast> rows = {};
};

Options options_of(DivisionPredictionSpec& spec);
/// As `halocell predict divide`, in one process.
DivisionPrediction predict_divide(const DivisionPredictionSpec& spec, const Context& context = {});

struct DivisionTuningSpec {
  /// Each narrows the kinds of problem that are tuned.
  std::optional<std::int64_t> bits = {};
  std::optional<int> word = {};
  double seconds = 60;
  /// In each trial's dividends. By default, more than the device's caches hold.
  std::optional<std::int64_t> trial_bytes = {};
  /// Only its device counts.
  Layout layout = {};
  Flags given = {};
};

Options options_of(DivisionTuningSpec& spec);
/// As `halocell tune divide`, in one process. Later runs take the winners, and later forecasts their timings.
Report tune_divide(const DivisionTuningSpec& spec, const Context& context = {});

}  // namespace halocell::api

#pragma GCC visibility pop
