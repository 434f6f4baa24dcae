// What is to be evolved, how its kernels are configured, and what both come to on a device.
#pragma once

#include <halocell/vlasov.hpp>

#include "workloads/common/team_kernels.hpp"
#include "workloads/vlasov/templates/tasks.hpp"

namespace halocell::workloads::vlasov {

namespace scheme = kernel::vlasov;

using Particle = api::VlasovParticle;
using Variant = api::VlasovVariant;

inline constexpr std::array<std::string_view, 4> kVariantNames{"reference", "sorted", "atomics", "fused"};
constexpr std::string_view name_of(Variant variant) { return kVariantNames[static_cast<std::size_t>(variant)]; }

inline constexpr Index kMaxParticles = Index{1} << 40;
/// A device numbers its own with 32 bits.
inline constexpr Index kMaxDeviceParticles = (Index{1} << 32) - 1;
inline constexpr Index kMaxRadialCells = Index{1} << 20;
/// Each has a row in memory.
inline constexpr Index kMaxClusterSteps = 100'000'000;
/// Particles move between a device, a file and another rank so many at a time.
inline constexpr Index kPieceParticles = Index{1} << 18;

struct Problem {
  Index particles = 0;
  Index cells = 0;
  double rmax = 0;
  double dt = 0;
  double stop_lapse = 0;
  Variant variant = Variant::kFused;

  bool sorts() const { return variant != Variant::kReference; }
  scheme::Grid grid() const;
  /// Of all the nodes' sums, with the counts of faults.
  Index sums_bytes() const;
  /// On the fullest of so many devices.
  Index device_bytes(Index devices) const;
  /// Whether each device can number its particles. The second throws InputError if not.
  bool can_share(Index devices) const { return ceil_div(particles, devices) <= kMaxDeviceParticles; }
  void check_shares(Index devices) const;
};

/// A device's particles, by their numbers. They are consecutive, and shared as evenly as they can be.
struct Range {
  Index first = 0;
  Index count = 0;
};
Range range_of(Index particles, Index device, Index devices);

/// The four numbers of --kernel-shape. None changes a result.
struct Config {
  /// A CPU has no use for these two.
  TeamShape teams;
  /// The most particles that a team takes at a time.
  Index chunk_size = 0;
  /// The cells that light crosses between two sorts.
  Index sort_distance = 0;

  Index steps_between_sorts(const Problem& problem) const;

  friend bool operator==(const Config&, const Config&) = default;
};

Config default_config(DeviceKind kind);
/// Throws InputError.
Config parse_config(const std::string& text);
std::string format_config(const Config& config);

/// Those of a step's particles, of sorting, and of the fields.
enum ProgramPlace { kStepProgram, kOrderProgram, kFieldProgram };
std::array<TeamShape, 3> team_shapes(const Config& config);
std::vector<Program> programs_of(const Config& config, const DeviceDescription& device);

}  // namespace halocell::workloads::vlasov
