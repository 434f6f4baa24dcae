// The sizes of a division, the kernel config that does it, and how its words are cut among devices and warps.
#pragma once

#include <halocell/divide.hpp>

#include <array>

#include "workloads/common/team_kernels.hpp"
#include "workloads/divide/templates/tasks.hpp"
#include "workloads/divide/words.hpp"

namespace halocell::workloads::division {

namespace scheme = kernel::division;

/// A longer number is cut into pieces.
inline constexpr Index kMaxRowWords = 4096;
/// Of the narrower word.
inline constexpr int kMaxLaneWords = scheme::kMaxLaneBytes / 4;
/// In the order of api::DivisionVariant.
inline constexpr std::array<std::string_view, 4> kDivisionVariantNames{"auto", "serial", "takahashi", "jebelean"};

struct Problem {
  Index count = 1;
  Index words = 1;
  int word_bytes = 8;
  /// Each number has a divisor of its own.
  bool is_varying = false;

  int max_lane_words() const { return scheme::kMaxLaneBytes / word_bytes; }
  Index bytes() const { return count * words * word_bytes; }
  /// For the dividends, divisors and results. What joins pieces adds little.
  Index device_bytes() const { return 2 * bytes() + (is_varying ? 2 : 1) * count * word_bytes; }
  bool is_huge() const { return words > kMaxRowWords; }
};

struct Config {
  scheme::Method method = scheme::kSerial;
  int lanes = 1;
  /// The most words that a lane holds at a time.
  int lane_words = 1;

  std::string_view variant() const { return kDivisionVariantNames.at(method + 1); }
  friend bool operator==(const Config&, const Config&) = default;
};

/// What the user has chosen of a config.
struct Wishes {
  std::optional<scheme::Method> method;
  std::optional<int> lanes;
  std::optional<int> lane_words;
};

/// "jebelean, 8 lanes of 16 words".
std::string format_config(const Config& config);
/// What is left open comes from `tuned`, if that is of the variant that is wished for, or else from defaults.
Config config_for(const Wishes& wishes, const std::optional<Config>& tuned, const Problem& problem,
                  const DeviceDescription& device);

/// How a config cuts each number into segments of one length, with as few zeros on top as can be. A segment is what the
/// lanes of a row hold at a time, or for a huge number a piece.
struct Cut {
  Cut(const Problem& problem, const Config& config);

  bool has_pieces;
  scheme::Form form;
  Index segments = 1;

  Index segment_words() const { return Index{has_pieces ? scheme::kTeamWarps : 1} * form.lanes * form.lane_words; }
  Index padded_words() const { return segments * segment_words(); }
};

/// A device's part of a problem: whole numbers, or whole pieces of the only one. It may be empty.
struct Part {
  Problem problem;
  Index first_number = 0;
  Index first_word = 0;
};

/// Whether the devices share one number, and so exchange remainders.
bool shares_one_number(const Problem& problem, Index devices);
/// The first of the devices' parts, which is the largest, but for the rounding to whole pieces.
Problem largest_part(const Problem& problem, Index devices);
Part part_of(const Problem& problem, const Cut& cut, Index device, Index devices);

inline constexpr TeamShape kDivisionTeams{scheme::kTeamWarps * scheme::kWarp, 6};
Program program_of(const Problem& problem, const Cut& cut, const DeviceDescription& device);

}  // namespace halocell::workloads::division
