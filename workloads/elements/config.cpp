#include "workloads/elements/config.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::workloads::fem {
namespace {

constexpr unsigned kAllArrays = (1U << kHeldArrayNames.size()) - 1;

/// Only coefficients that vary are a thread's own.
unsigned arrays_of(const Kind& kind) {
  return kind.equation == scheme::kVarying ? kAllArrays : kAllArrays & ~unsigned{scheme::kCoefficients};
}

/// The device, with only the instructions of the best processor whose vectors have so many bits.
DeviceDescription narrowed(DeviceDescription device, int vector_bits) {
  if (vector_bits == device.vector_bits) return device;
  const std::vector<HostTarget> targets = known_host_targets();
  const auto found = std::ranges::find(targets, vector_bits, &HostTarget::vector_bits);
  if (found == targets.end()) throw InputError("this machine cannot compile for vectors of {} bits", vector_bits);
  device.target = found->name;
  return device;
}

}  // namespace

std::string Kind::title() const { return fmt::format("{}, {}", kShapeNames[shape], kEquationNames[equation]); }

std::string Config::title() const {
  return fmt::format("{}, {}, {}", kOrderNames[order], is_interleaved ? "interleaved" : "by element",
                     vector_bits > 0 ? fmt::format("{} bits", vector_bits)
                     : shared == 0   ? "in registers"
                                     : "shared " + replaced(format_arrays(shared), ",", "+"));
}

std::string format_arrays(unsigned arrays) {
  std::vector<std::string_view> names;
  for (std::size_t bit = 0; bit < kHeldArrayNames.size(); ++bit) {
    if ((arrays >> bit & 1) != 0) names.push_back(kHeldArrayNames[bit]);
  }
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ","));
}

std::optional<unsigned> parse_arrays(const std::string& text) {
  if (lower_case(text) == "none") return 0;
  unsigned arrays = 0;
  for (const std::string& name : split(lower_case(text), ",+")) {
    const auto* found = std::ranges::find(kHeldArrayNames, name);
    if (found == kHeldArrayNames.end()) return std::nullopt;
    arrays |= 1U << (found - kHeldArrayNames.begin());
  }
  return arrays;
}

nlohmann::ordered_json to_json(const Config& config) {
  nlohmann::ordered_json json{{"variant", kOrderNames[config.order]},
                              {"storage", kStorageNames[config.is_interleaved ? 1 : 0]}};
  if (config.vector_bits > 0) {
    json["vector_bits"] = config.vector_bits;
  } else {
    json["shared"] = format_arrays(config.shared);
  }
  return json;
}

Config read_config(const JsonReader& json) {
  Config config{static_cast<scheme::LoopOrder>(json["variant"].choice({kOrderNames.begin(), kOrderNames.end()})),
                json["storage"].choice({kStorageNames.begin(), kStorageNames.end()}) == 1};
  if (json.has("vector_bits")) {
    config.vector_bits = static_cast<int>(std::bit_floor<std::uint64_t>(json["vector_bits"].integer(128, 512)));
  } else if (const std::optional<unsigned> arrays = parse_arrays(json["shared"].text())) {
    config.shared = *arrays;
  } else {
    json["shared"].refuse("a list of arrays");
  }
  return config;
}

Config config_for(const Wishes& wishes, const std::optional<Config>& winner, const Kind& kind,
                  const DeviceDescription& device) {
  const Config usual = winner.value_or(Config{device.kind == DeviceKind::kCuda ? scheme::kQss : scheme::kSqs});
  Config config{wishes.order.value_or(usual.order), wishes.is_interleaved.value_or(usual.is_interleaved)};
  if (device.kind == DeviceKind::kCuda) {
    if (wishes.vector_bits) throw InputError("--vector-bits is for CPUs: give --backend cpu");
    config.shared = wishes.shared.value_or(usual.shared) & arrays_of(kind);
    return config;
  }
  if (wishes.shared.value_or(0) != 0) throw InputError("--shared is for GPUs: a CPU has no shared memory");
  if (wishes.vector_bits > device.vector_bits)
    throw InputError("--vector-bits is {}, and this processor has {}", *wishes.vector_bits, device.vector_bits);
  config.vector_bits = wishes.vector_bits.value_or(
      usual.vector_bits > 0 ? std::min(usual.vector_bits, device.vector_bits) : device.vector_bits);
  return config;
}

std::vector<Config> all_configs(const Kind& kind, const DeviceDescription& device) {
  const bool is_gpu = device.kind == DeviceKind::kCuda;
  std::vector<Config> configs;
  for (const bool is_interleaved : {true, false}) {
    for (const scheme::LoopOrder order : {scheme::kQss, scheme::kSqs, scheme::kSsq}) {
      for (unsigned shared = 0; is_gpu && shared <= kAllArrays; ++shared) {
        if ((shared & ~arrays_of(kind)) == 0) configs.push_back({order, is_interleaved, shared});
      }
      if (!is_gpu) configs.push_back({order, is_interleaved, 0, device.vector_bits});
      if (device.vector_bits == 512) configs.push_back({order, is_interleaved, 0, 256});
    }
  }
  return configs;
}

Index held_values(scheme::Array array, const Kind& kind, const Config& config) {
  const Index corners = corners_of(kind.shape);
  if (array == scheme::kGeometry) return 3 * corners;
  if (array == scheme::kCoefficients) return kind.values_read() - 3 * corners;
  if (array == scheme::kMatrix)
    return config.order == scheme::kQss ? matrix_values_of(kind.shape) : config.order == scheme::kSqs ? corners + 1 : 1;
  const Index points = kind.shape == scheme::kPrism && config.order != scheme::kQss ? corners : 1;
  return points * (kind.equation == scheme::kPoisson ? scheme::kPoissonFactors : scheme::kFullFactors);
}

Index shared_values(const Kind& kind, const Config& config) {
  Index values = 0;
  for (const scheme::Array array : {scheme::kGeometry, scheme::kCoefficients, scheme::kGradients, scheme::kMatrix})
    values += (config.shared & array) != 0 ? held_values(array, kind, config) : 0;
  return values;
}

TeamShape integration_teams(const Kind& kind, const Config& config) {
  constexpr Index kBlockSharedValues = 48 * 1024 / 8;
  const bool has_room = (scheme::kElementBatch + 1) * shared_values(kind, config) <= kBlockSharedValues;
  return {has_room ? scheme::kElementBatch : kWarpLanes, 1};
}

Program integration_program(const Kind& kind, const Config& config, const DeviceDescription& device) {
  Program program = team_program("workloads/elements/templates/integrate.cpp", integration_teams(kind, config),
                                 narrowed(device, config.vector_bits));
  for (const auto& [name, value] : {std::pair<const char*, Index>{"SHAPE", kind.shape},
                                    {"EQUATION", kind.equation},
                                    {"ORDER", config.order},
                                    {"INTERLEAVE", config.interleave()},
                                    {"SHARED", config.shared},
                                    {"VECTOR_BITS", config.vector_bits}})
    program.flags.push_back(fmt::format("-DHALOCELL_{}={}", name, value));
  if (config.vector_bits >= 256) program.flags.emplace_back("-mfma");
  return program;
}

Program assembly_program(const DeviceDescription& device) {
  return team_program("workloads/elements/templates/assemble.cpp", kAssemblyTeams, device);
}

}  // namespace halocell::workloads::fem
