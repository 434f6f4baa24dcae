// Kernel configs that were found to be the fastest, each for one device, rule and class of sizes.
#pragma once

#include <map>

#include "plan/plan.hpp"

namespace halocell {

/// By tuning_class().
using TunedConfigs = std::map<std::string, KernelConfig>;

/// The bits of a block beyond which its size makes no difference to the best config.
double saturated_bits(const DeviceDescription& device);

/// Starts with hardware_class(). Blocks within a factor of four in their cells and the grid's width may share it, and
/// so do all parameters of a rule.
std::string tuning_class(const Problem& problem, Index blocks, const DeviceDescription& device);
std::string hardware_class(const DeviceDescription& device);

/// Gives the layout its tuned config, unless it has a config or there is none.
Layout with_tuned_config(Layout layout, const TunedConfigs& tuned, const Problem& problem,
                         const DeviceDescription& device);

/// The configs a step or two from the plan's that its kernel can take on the device that it was made for.
std::vector<KernelConfig> nearby_configs(const Plan& plan, const DeviceDescription& device);

}  // namespace halocell
