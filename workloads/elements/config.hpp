// The kinds of integration, the configs that a kernel can have, and the programs that those come to.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>

#include "base/json_reader.hpp"
#include "workloads/common/team_kernels.hpp"
#include "workloads/elements/shapes.hpp"

namespace halocell::workloads::fem {

inline constexpr std::array<std::string_view, 3> kEquationNames{"poisson", "uniform", "varying"};
inline constexpr std::array<std::string_view, 3> kOrderNames{"qss", "sqs", "ssq"};
inline constexpr std::array<std::string_view, 2> kStorageNames{"element", "interleaved"};
/// By the bits of scheme::Array.
inline constexpr std::array<std::string_view, 4> kHeldArrayNames{"geometry", "coefficients", "gradients", "matrix"};

/// What one kernel integrates.
struct Kind {
  Shape shape = scheme::kTetrahedron;
  scheme::Equation equation = scheme::kPoisson;

  Index values_read() const {
    return 3 * corners_of(shape) + (equation == scheme::kVarying ? scheme::kCoefficientCount : 0);
  }
  /// What the integration of one element reads and writes.
  Index element_bytes() const { return 8 * (values_read() + matrix_values_of(shape)); }
  /// "prism, poisson".
  std::string title() const;

  friend bool operator==(const Kind&, const Kind&) = default;
};

struct Config {
  scheme::LoopOrder order = scheme::kQss;
  bool is_interleaved = true;
  /// On a GPU: the set of scheme::Array that is in shared memory.
  unsigned shared = 0;
  /// On a CPU.
  int vector_bits = 0;

  /// The elements whose values are interleaved.
  Index interleave() const {
    return !is_interleaved ? 1 : vector_bits > 0 ? scheme::kVectorInterleave : scheme::kWarpInterleave;
  }
  /// "sqs, interleaved, shared gradients".
  std::string title() const;

  friend bool operator==(const Config&, const Config&) = default;
};

/// What a user has fixed.
struct Wishes {
  std::optional<scheme::LoopOrder> order = {};
  std::optional<bool> is_interleaved = {};
  std::optional<unsigned> shared = {};
  std::optional<int> vector_bits = {};
};

/// "none", or "geometry,matrix". Parsing gives nothing for other text.
std::string format_arrays(unsigned arrays);
std::optional<unsigned> parse_arrays(const std::string& text);

nlohmann::ordered_json to_json(const Config& config);
/// Throws InputError.
Config read_config(const JsonReader& json);

/// The wishes, and for the rest what has won or else the default. Throws InputError for a wish that the device cannot
/// meet.
Config config_for(const Wishes& wishes, const std::optional<Config>& winner, const Kind& kind,
                  const DeviceDescription& device);
/// All that differ on the device.
std::vector<Config> all_configs(const Kind& kind, const DeviceDescription& device);

/// The values of one array that a thread holds.
Index held_values(scheme::Array array, const Kind& kind, const Config& config);
/// In a GPU's shared memory, for each thread.
Index shared_values(const Kind& kind, const Config& config);

TeamShape integration_teams(const Kind& kind, const Config& config);
inline constexpr TeamShape kAssemblyTeams{scheme::kAssemblyTeamSize, 4};
Program integration_program(const Kind& kind, const Config& config, const DeviceDescription& device);
Program assembly_program(const DeviceDescription& device);

}  // namespace halocell::workloads::fem
