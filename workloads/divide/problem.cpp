#include "workloads/divide/problem.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"

namespace halocell::workloads::division {
namespace {

/// A GPU gets as many lanes as leave each 128 bytes. A CPU's lanes run in turn, so there a scan pays only if it lets
/// memory be read in order.
int default_lanes(scheme::Method method, const Problem& problem, const DeviceDescription& device) {
  const Index lane_words = method == scheme::kTakahashi       ? 1
                           : device.kind == DeviceKind::kCuda ? 128 / problem.word_bytes
                                                              : scheme::kMaxLaneWords;
  const auto lanes = static_cast<int>(std::clamp<Index>(problem.words / lane_words, 1, kWarpLanes));
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes)));
}

}  // namespace

bool Problem::is_huge(const DeviceDescription& device) const {
  constexpr Index kShortestCutNumber = 1024;
  return words > scheme::kMaxRowWords || (words >= kShortestCutNumber && count < Index{kWarpLanes} * device.processors);
}

std::string format_config(const Config& config) {
  return fmt::format("{}, {} of {}", config.variant(), counted(config.lanes, "lane"),
                     counted(config.lane_words, "word"));
}

Config config_for(const Wishes& wishes, const std::optional<Config>& tuned, const Problem& problem,
                  const DeviceDescription& device) {
  const bool wants_lanes = wishes.lanes.value_or(default_lanes(scheme::kJebelean, problem, device)) > 1;
  const bool suits = tuned && (tuned->method != scheme::kSerial || wishes.lanes.value_or(1) == 1);
  const scheme::Method method = wishes.method.value_or(suits         ? tuned->method
                                                       : wants_lanes ? scheme::kJebelean
                                                                     : scheme::kSerial);
  const int lane_words = device.kind == DeviceKind::kCuda ? 128 / problem.word_bytes : scheme::kMaxLaneWords;
  const Config base =
      tuned && tuned->method == method ? *tuned : Config{method, default_lanes(method, problem, device), lane_words};
  return {method, method == scheme::kSerial ? 1 : wishes.lanes.value_or(base.lanes),
          wishes.lane_words.value_or(base.lane_words)};
}

Cut::Cut(const Problem& problem, const Config& config, bool in_pieces)
    : has_pieces(in_pieces), form{config.method, config.lanes, config.lane_words}, row_words(problem.words) {
  if (has_pieces) {
    constexpr Index kLongestPieceSegments = 8;
    const Index warp_words = Index{kWarpLanes} * form.lane_words;
    row_words = segment_words() * std::clamp<Index>(problem.words / warp_words, 1, kLongestPieceSegments);
  } else {
    // Segments of one length, with as few zeros on top as can be.
    form.lane_words = static_cast<int>(ceil_div(row_words, form.lanes * ceil_div(row_words, segment_words())));
  }
}

bool shares_one_number(const Problem& problem, const DeviceDescription& device, Index devices) {
  return devices > 1 && problem.count == 1 && problem.is_huge(device);
}

Problem largest_part(const Problem& problem, const DeviceDescription& device, Index devices) {
  Problem part = problem;
  Index& shared = shares_one_number(problem, device, devices) ? part.words : part.count;
  shared = ceil_div(shared, devices);
  return part;
}

Part part_of(const Problem& problem, const Cut& cut, Index device, Index devices) {
  Part part{problem};
  if (cut.has_pieces && problem.count == 1) {
    const Index each = round_up(ceil_div(problem.words, devices), cut.row_words);
    part.first_word = std::min(device * each, problem.words);
    part.problem.words = std::min(each, problem.words - part.first_word);
    part.problem.count = part.problem.words > 0 ? 1 : 0;
    return part;
  }
  const Index each = ceil_div(problem.count, devices);
  part.first_number = std::min(device * each, problem.count);
  part.first_word = part.first_number * problem.words;
  part.problem.count = std::min(each, problem.count - part.first_number);
  return part;
}

Program program_of(const Problem& problem, const scheme::Form& form, const DeviceDescription& device) {
  const bool is_gpu = device.kind == DeviceKind::kCuda;
  Program program = team_program("workloads/divide/templates/kernels.cpp", kDivisionTeams, device);
  program.flags.insert(program.flags.end(), {fmt::format("-DHALOCELL_WORD=u{}", 8 * problem.word_bytes),
                                             fmt::format("-DHALOCELL_VARYING={}", problem.is_varying),
                                             fmt::format("-DHALOCELL_TILE_LANE_WORDS={}",
                                                         is_gpu ? form.lane_words : scheme::kMaxLaneWords)});
  if (is_gpu) {
    program.flags.insert(program.flags.end(),
                         {"--device-int128", fmt::format("-DHALOCELL_METHOD={}", static_cast<int>(form.method)),
                          fmt::format("-DHALOCELL_LANES={}", form.lanes)});
  }
  return program;
}

}  // namespace halocell::workloads::division
