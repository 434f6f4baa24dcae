// The rows that every workload's tables of options have.
#pragma once

#include <cmath>

#include "plan/placement.hpp"
#include "simulation/options/run_options.hpp"

namespace halocell::api {

/// Also as 1e8.
inline ValueType<Index> large_count(Index low, Index high) {
  ValueType<Index> type = whole(low, high);
  type.parse = [parse = number(real(low), real(high)).parse](const std::string& text) -> std::optional<Index> {
    const std::optional<double> value = parse(trimmed(text));
    return value && *value == std::floor(*value) ? std::optional(static_cast<Index>(*value)) : std::nullopt;
  };
  return type;
}

inline ValueType<int> one_number_of(const std::vector<int>& values) {
  ValueType<int> type = whole(values.front(), values.back());
  type.wanted = fmt::format("one of {}", fmt::join(values, ", "));
  type.parse = [=, parse = type.parse](const std::string& text) {
    const std::optional<int> value = parse(text);
    return value && std::ranges::count(values, *value) > 0 ? value : std::nullopt;
  };
  return type;
}

inline OptionGroup workload_device_options(Layout& layout) {
  OptionGroup group = device_options(layout);
  for (Option& option : group.options) {
    if (option.name == "backend") option.help = "auto (a GPU if there is one), cuda or cpu.";
    if (option.name == "transport") option.help = "How sums travel: auto, peer, mpi or nccl.";
  }
  return group;
}

/// For devices that send each other nothing, but for plain values from rank to rank.
inline OptionGroup unconnected_device_options(Layout& layout) {
  OptionGroup group = workload_device_options(layout);
  std::erase_if(group.options,
                [](const Option& option) { return option.name == "transport" || option.name == "mpi-device-buffers"; });
  return group;
}

/// Those of its run, after those of its nodes.
template <class PredictionSpec>
Options prediction_options(PredictionSpec& spec) {
  Options options = options_of(spec.run);
  options.insert(options.begin(),
                 {"The allocation (these need --machine)",
                  {row({"nodes", "LIST", "Like 1,2,6, or 1..64 for doublings."}, spec.nodes, counts(kMaxDevices)),
                   row({"gpus-per-node", "N", "Default: the profile's, or one if --nodes is not given."},
                       spec.gpus_per_node, whole<Index>(1, kMaxPerNode)),
                   row({"ranks-per-node", "N", "Default: one for each GPU, or one."}, spec.ranks_per_node,
                       whole<Index>(1, kMaxPerNode))}});
  return options;
}

}  // namespace halocell::api
