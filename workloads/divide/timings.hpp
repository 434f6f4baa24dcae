// What the tuner has found for a kind of division on a device: the config that won, and how long it takes.
#pragma once

#include "tune/winners.hpp"
#include "workloads/common/timings.hpp"
#include "workloads/divide/problem.hpp"

namespace halocell::workloads::division {

/// Batches are classed by the first of these lengths, in words, that their numbers do not pass. The last class takes
/// all others that are not huge. Each is tuned at that length.
inline constexpr std::array<Index, 8> kClassWords{4, 16, 32, 64, 128, 256, 512, 1024};
/// The class after those.
inline constexpr int kHugeClass = kClassWords.size();

/// Problems that one config should suit.
struct Kind {
  int word_bytes = 8;
  bool is_varying = false;
  int length_class = 0;

  static Kind of(const Problem& problem);
  bool is_huge() const { return length_class == kHugeClass; }
  Index fewest_words() const { return length_class == 0 ? 1 : Kind{.length_class = length_class - 1}.most_words() + 1; }
  /// Of a class that is not huge.
  Index most_words() const { return length_class + 1 == kHugeClass ? kMaxRowWords : kClassWords.at(length_class); }
  /// "33 to 64 words of 64 bits, one divisor".
  std::string title() const;

  friend bool operator==(const Kind&, const Kind&) = default;
};

struct Timings {
  TimedDevice device;
  Kind kind;
  Config config;
  /// By all the words of a problem, at the length that it was tuned at.
  model::Curve problem_seconds;
  /// By a number's words: the seconds of one in a large batch.
  model::Curve number_seconds;

  /// For a problem of this kind, with this config on this device.
  double seconds_for(const Problem& problem) const;
};

inline constexpr tune::Winners kTunedDivisions{"tuned-divide", "timings"};

nlohmann::ordered_json to_json(const Config& config);
nlohmann::ordered_json to_json(const Timings& timings);
void keep(const Timings& timings);
/// Of that model of device, with the nearest count of processors: this user's own, or else those that are built in.
std::optional<Timings> timings_for(const DeviceDescription& device, const Kind& kind, Reporter& reporter);

}  // namespace halocell::workloads::division
