#include "workloads/vlasov/problem.hpp"

#include <cmath>

#include "simulation/options/option.hpp"
#include "workloads/common/sum_stages.hpp"

namespace halocell::workloads::vlasov {

scheme::Grid Problem::grid() const {
  constexpr int kFractionBits = 58;
  constexpr double kRoundedQuickly = 0x1p51;
  int exponent = 0;
  if (std::frexp(rmax, &exponent) == 0.5) --exponent;
  const double spacing = rmax / real(cells);
  return {.cells = static_cast<int>(cells),
          .reach = static_cast<int>(std::min(std::ceil(dt / spacing), real(cells))),
          .rmax = rmax,
          .dt = dt,
          .spacing = spacing,
          .per_spacing = real(cells) / rmax,
          .unit = std::ldexp(1, exponent - kFractionBits),
          .per_unit = std::ldexp(1, kFractionBits - exponent),
          .light_energy = std::min(static_cast<double>(scheme::kSumLimit) / real(particles), kRoundedQuickly)};
}

Index Problem::sums_bytes() const {
  return Index{sizeof(std::uint64_t)} * scheme::fault_place(static_cast<int>(cells), scheme::kFaults);
}

Index Problem::device_bytes(Index devices) const {
  constexpr Index kSortingBytes = sizeof(double) + 2 * sizeof(std::uint32_t);
  constexpr Index kNodeBytes = sizeof(scheme::Node) + sizeof(scheme::Outward) + scheme::kTableColumns * sizeof(double);
  Index sums = 1;
  for (const SumStage& stage : sum_stages(devices)) sums = std::max(sums, stage.group_size);
  return ceil_div(particles, devices) * (Index{sizeof(Particle)} + (sorts() ? kSortingBytes : 0)) +
         (cells + 1) * kNodeBytes + sums * sums_bytes();
}

void Problem::check_shares(Index devices) const {
  if (can_share(devices)) return;
  throw InputError("{} particles do not fit on {}, since one takes fewer than 2^32: use more ranks, GPUs or --slices",
                   particles, counted(devices, "device"));
}

Range range_of(Index particles, Index device, Index devices) {
  const Index left_over = particles % devices;
  return {particles / devices * device + std::min(device, left_over),
          particles / devices + (device < left_over ? 1 : 0)};
}

Index Config::steps_between_sorts(const Problem& problem) const {
  constexpr double kFewestSteps = 8;
  const double steps = real(sort_distance) * problem.grid().spacing / problem.dt;
  return std::llround(std::clamp(steps, kFewestSteps, real(kMaxClusterSteps)));
}

Config default_config(DeviceKind kind) {
  return kind == DeviceKind::kCuda ? Config{{384, 2}, 32768, 128} : Config{{32, 1}, 32768, 256};
}

Config parse_config(const std::string& text) {
  constexpr Index kLargestTeam = 1024;
  const std::vector<Index> numbers = api::wholes(1, 1 << 24).parse(text).value_or(std::vector<Index>{});
  if (numbers.size() != 4 || numbers[0] % kWarpLanes != 0 || numbers[0] * numbers[1] > kLargestTeam ||
      numbers[2] < kLargestTeam) {
    throw InputError(
        "--kernel-shape must be like {}, not {}: a block's threads, in whole warps; the blocks on a multiprocessor, "
        "with 1024 threads at most; a block's particles, 1024 or more; and the cells between sorts",
        format_config(default_config(DeviceKind::kCuda)), in_quotes(text));
  }
  return {{static_cast<int>(numbers[0]), static_cast<int>(numbers[1])}, numbers[2], numbers[3]};
}

std::string format_config(const Config& config) {
  return fmt::format("{},{},{},{}", config.teams.size, config.teams.per_processor, config.chunk_size,
                     config.sort_distance);
}

std::array<TeamShape, 3> team_shapes(const Config& config) {
  return {config.teams, TeamShape{512, 2}, TeamShape{scheme::kTileNodes, 1}};
}

std::vector<Program> programs_of(const Config& config, const DeviceDescription& device) {
  const std::array<TeamShape, 3> shapes = team_shapes(config);
  return {team_program("workloads/vlasov/templates/step.cpp", shapes[kStepProgram], device),
          team_program("workloads/vlasov/templates/order.cpp", shapes[kOrderProgram], device),
          team_program("workloads/vlasov/templates/fields.cpp", shapes[kFieldProgram], device)};
}

}  // namespace halocell::workloads::vlasov
