#include "simulation/planning.hpp"

#include <map>

#include "base/process.hpp"
#include "base/text.hpp"

namespace halocell {

Plan make_plan(const Problem& problem, Layout layout, const Devices& devices, const World& world) {
  layout.blocks = world.size() * std::ssize(devices);
  DeviceDescription device = devices.front()->description();
  for (std::string* text : {&device.name, &device.target}) *text = world.broadcast(*text);
  for (int* number : {&device.processors, &device.registers_per_processor, &device.vector_bits}) {
    *number = world.broadcast_value(*number);
  }
  std::optional<Plan> plan;
  world.agree([&] { plan.emplace(problem, layout, device); });
  return *plan;
}

void check_memory(const Plan& plan, const Devices& devices, const World& world) {
  struct Claim {
    std::size_t memory;
    double bytes;
  };
  const auto memory_of = [](const Device& device) { return std::hash<std::string>{}(device.memory_id()); };
  std::vector<Claim> mine;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const BlockPlan block = plan.block(static_cast<Index>(world.rank() * devices.size() + i));
    mine.push_back({memory_of(*devices[i]), static_cast<double>(block.bytes()) + (i == 0 ? kReserveBytes : 0)});
  }
  std::map<std::size_t, double> needed;
  for (const std::vector<Claim>& claims : world.node().all_gather_values(mine)) {
    for (const Claim& claim : claims) needed[claim.memory] += claim.bytes;
  }
  world.agree([&] {
    for (const auto& device : devices) {
      const auto free = static_cast<double>(device->free_bytes());
      if (needed[memory_of(*device)] <= free) continue;
      const bool gpu = device->description().kind == DeviceKind::kCuda;
      throw InputError(
          "a grid of {} needs {} of memory on {}, which has {} free: use a smaller --size or more {}",
          format_extents(plan.problem().size, plan.problem().dimensions()), format_bytes(needed[memory_of(*device)]),
          gpu ? "the " + device->description().name : host_name(), format_bytes(free), gpu ? "GPUs" : "nodes");
    }
  });
}

}  // namespace halocell
