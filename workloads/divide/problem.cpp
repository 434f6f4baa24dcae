#include "workloads/divide/problem.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"

namespace halocell::workloads::division {
namespace {

/// On a GPU, a full tile of 256 bytes a lane leaves little cache, but pieces need it to hide their looking back.
int default_lane_words(const Problem& problem, const DeviceDescription& device) {
  return problem.max_lane_words() / (device.kind == DeviceKind::kCuda && !problem.is_huge() ? 2 : 1);
}

/// The fewest that hold a whole number, so that memory is read in order.
int default_lanes(scheme::Method method, const Problem& problem, const DeviceDescription& device) {
  const Index lane_words = method == scheme::kTakahashi ? 1 : default_lane_words(problem, device);
  return static_cast<int>(
      std::bit_ceil<std::uint64_t>(std::min<Index>(ceil_div(problem.words, lane_words), kWarpLanes)));
}

}  // namespace

std::string format_config(const Config& config) {
  return fmt::format("{}, {} of {}", config.variant(), counted(config.lanes, "lane"),
                     counted(config.lane_words, "word"));
}

Config config_for(const Wishes& wishes, const std::optional<Config>& tuned, const Problem& problem,
                  const DeviceDescription& device) {
  const bool is_long = default_lanes(scheme::kJebelean, problem, device) > 1;
  // Whether serial would leave lanes idle, which it never does in pieces.
  const bool is_few = is_long && !problem.is_huge() && problem.count < Index{kWarpLanes} * device.processors;
  const bool needs_lanes = wishes.lanes ? *wishes.lanes > 1 : is_few;
  // A CPU's lanes run in turn, so there a scan seldom pays otherwise.
  const bool wants_lanes =
      needs_lanes || problem.is_huge() || (!wishes.lanes && is_long && device.kind == DeviceKind::kCuda);
  const bool suits = tuned && (tuned->method != scheme::kSerial || !needs_lanes);
  const scheme::Method method = wishes.method.value_or(suits         ? tuned->method
                                                       : wants_lanes ? scheme::kJebelean
                                                                     : scheme::kSerial);
  const int lane_words = default_lane_words(problem, device);
  const Config base =
      tuned && tuned->method == method ? *tuned : Config{method, default_lanes(method, problem, device), lane_words};
  const int lanes = problem.is_huge() ? kWarpLanes : wishes.lanes.value_or(base.lanes);
  return {method, method == scheme::kSerial ? 1 : lanes,
          std::min(wishes.lane_words.value_or(base.lane_words), problem.max_lane_words())};
}

Cut::Cut(const Problem& problem, const Config& config)
    : has_pieces(problem.is_huge()), form{config.method, has_pieces ? kWarpLanes : config.lanes, config.lane_words} {
  segments = ceil_div(problem.words, segment_words());
  form.lane_words = static_cast<int>(ceil_div(problem.words, padded_words() / form.lane_words));
}

bool shares_one_number(const Problem& problem, Index devices) {
  return devices > 1 && problem.count == 1 && problem.is_huge();
}

Problem largest_part(const Problem& problem, Index devices) {
  Problem part = problem;
  Index& shared = shares_one_number(problem, devices) ? part.words : part.count;
  shared = ceil_div(shared, devices);
  return part;
}

Part part_of(const Problem& problem, const Cut& cut, Index device, Index devices) {
  Part part{problem};
  if (cut.has_pieces && problem.count == 1) {
    const Index each = ceil_div(cut.segments, devices) * cut.segment_words();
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

Program program_of(const Problem& problem, const Cut& cut, const DeviceDescription& device) {
  const scheme::Form& form = cut.form;
  const bool is_gpu = device.kind == DeviceKind::kCuda;
  Program program = team_program(fmt::format("workloads/divide/templates/{}.cpp", cut.has_pieces ? "pieces" : "rows"),
                                 kDivisionTeams, device);
  program.flags.insert(program.flags.end(), {fmt::format("-DHALOCELL_WORD=u{}", 8 * problem.word_bytes),
                                             fmt::format("-DHALOCELL_VARYING={}", problem.is_varying),
                                             fmt::format("-DHALOCELL_TILE_LANE_WORDS={}",
                                                         is_gpu ? form.lane_words : problem.max_lane_words())});
  if (is_gpu) {
    program.flags.insert(program.flags.end(), {"--device-int128", "-default-device",
                                               fmt::format("-DHALOCELL_METHOD={}", static_cast<int>(form.method)),
                                               fmt::format("-DHALOCELL_LANES={}", form.lanes)});
  }
#ifdef __x86_64__
  // Its shifts and products take any register.
  if (!is_gpu && device.vector_bits > 128 && __builtin_cpu_supports("bmi2")) program.flags.emplace_back("-mbmi2");
#endif
  return program;
}

}  // namespace halocell::workloads::division
