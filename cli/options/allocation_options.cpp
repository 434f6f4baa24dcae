#include "cli/options/allocation_options.hpp"

#include "base/text.hpp"
#include "cli/options/device_options.hpp"
#include "device/host/host_device.hpp"
#include "simulation/profiles.hpp"

namespace halocell::cli {

std::vector<Index> read_list(const Settings& settings, const std::string& name, Index most) {
  constexpr std::size_t kLongestList = 256;
  if (!settings.has(name)) return {};
  return settings.get(name)->parse([&](const std::string& text) {
    std::vector<Index> counts;
    for (const std::string& item : split(text, ",")) {
      const std::size_t dots = item.find("..");
      const Index first = parse_integer(item.substr(0, dots)).value_or(0);
      const Index last = dots == std::string::npos ? first : parse_integer(item.substr(dots + 2)).value_or(0);
      if (first < 1 || last < first || last > most) {
        throw InputError("--{} must be like 1,2,6 or 1..64, with counts from 1 to {}, not {}", name, most,
                         in_quotes(text));
      }
      for (Index count = first; count < last; count *= 2) counts.push_back(count);
      counts.push_back(last);
      if (counts.size() > kLongestList) throw InputError("--{} may list at most {} counts", name, kLongestList);
    }
    return counts;
  });
}

model::Allocation read_node_shape(const Settings& size) {
  constexpr Index kMaxPerNode = 4096;
  return {.ranks_per_node = size.integer("ranks-per-node", 1, kMaxPerNode),
          .gpus_per_node = size.integer("gpus-per-node", 1, kMaxPerNode)};
}

model::Allocation read_allocation(const Settings& size, const Settings& run, const model::Machine& machine) {
  model::Allocation allocation = read_node_shape(size);
  allocation.threads = run.integer("threads", 1, kMaxThreads);
  allocation.slice_size = static_cast<int>(run.integer("slice-size", 1, 4096).value_or(0));
  allocation.transport = read_transport(run);
  allocation.graphs = run.enabled("graphs", true);
  if (!machine.is_gpu() && allocation.slice_size > 0)
    throw InputError("--slice-size is for GPUs, and the profile is of CPUs");
  if (const auto gpus = read_gpus(run)) use_named_gpus(machine, *gpus, allocation);
  const bool whole_nodes = size.has("nodes") || size.has("deadline") || allocation.gpus_per_node;
  if (!allocation.ranks_per_node && !whole_nodes) allocation.ranks_per_node = 1;
  return allocation;
}

model::Scaling read_scaling(const Settings& settings) {
  return static_cast<model::Scaling>(settings.choice("scaling", {"strong", "weak"}).value_or(0));
}

}  // namespace halocell::cli
