#include "simulation/planning.hpp"

#include <map>

#include "base/digest.hpp"
#include "base/process.hpp"
#include "base/sick_nodes.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "device/host/host_machine.hpp"
#include "io/checkpoint/run_identity.hpp"
#include "simulation/setup/boxed_soup.hpp"

namespace halocell::simulation {
namespace {

std::size_t memory_of(const Device& device) { return std::hash<std::string>{}(device.memory_id()); }

/// Collective. What the ranks of this node claim of each of its memories, with their reserves.
std::map<std::size_t, double> claims_on_node(const std::vector<double>& bytes, const Devices& devices,
                                             const comm::World& world) {
  struct Claim {
    std::size_t memory;
    double bytes;
  };
  std::vector<Claim> mine{{memory_of(*devices.front()), kReserveBytes}};
  for (std::size_t i = 0; i < devices.size(); ++i) mine.push_back({memory_of(*devices[i]), bytes[i]});
  std::map<std::size_t, double> needed;
  for (const std::vector<Claim>& claims : world.node().all_gather_values(mine)) {
    for (const Claim& claim : claims) needed[claim.memory] += claim.bytes;
  }
  return needed;
}

std::string describe_lack(double needed, double free, const DeviceDescription& device) {
  return fmt::format("{} of memory on {}, which has {} free", format_bytes(needed),
                     device.kind == DeviceKind::kCuda ? "the " + device.name : host_name(), format_bytes(free));
}

}  // namespace

Plan make_plan(const Problem& problem, Layout layout, const Devices& devices, const comm::World& world) {
  layout.blocks = world.size() * std::ssize(devices);
  DeviceDescription device = devices.front()->description();
  // All ranks run one kernel, which must suit the oldest CPU among them.
  const std::vector<HostTarget> targets = known_host_targets();
  const std::vector<std::string> all = world.all_gather(device.target);
  const auto age = [&](const std::string& name) {
    return std::ranges::find(targets, name, &HostTarget::name) - targets.begin();
  };
  device.name = world.broadcast(device.name);
  device.target = *std::ranges::max_element(all, {}, age);
  device.vector_bits = -static_cast<int>(world.max(-device.vector_bits));
  for (int* number : {&device.processors, &device.registers_per_processor}) *number = world.broadcast_value(*number);
  std::optional<Plan> plan;
  world.agree([&] { plan.emplace(problem, layout, device); });
  return *plan;
}

std::vector<double> bytes_of_blocks(const Plan& plan, const comm::World& world) {
  std::vector<double> bytes(plan.partition().blocks() / world.size());
  for (Index i = 0; i < std::ssize(bytes); ++i)
    bytes[i] = real(plan.block(world.rank() * std::ssize(bytes) + i).bytes());
  return bytes;
}

void check_memory(const Plan& plan, const Devices& devices, const comm::World& world, TransportKind transport) {
  std::vector<double> bytes = bytes_of_blocks(plan, world);
  for (double& each : bytes) each += transport == TransportKind::kNccl ? kNcclLaterBytes : 0;
  std::map<std::size_t, double> needed = claims_on_node(bytes, devices, world);
  world.agree([&] {
    for (const auto& device : devices) {
      const auto free = static_cast<double>(device->free_bytes());
      if (needed[memory_of(*device)] <= free) continue;
      const bool gpu = device->description().kind == DeviceKind::kCuda;
      if (needed[memory_of(*device)] <= real(device->usable_bytes())) {
        fail_this_node(fmt::format("other programs leave {} of the {}'s memory free, and the run needs {}",
                                   format_bytes(free), gpu ? "GPU" : "host", format_bytes(needed[memory_of(*device)])));
      }
      throw InputError("a grid of {} needs {}: use {}more {}",
                       format_extents(plan.problem().replica_size(), plan.problem().dimensions()),
                       describe_lack(needed[memory_of(*device)], free, device->description()),
                       plan.problem().plane ? "" : "a smaller --size or ", gpu ? "GPUs" : "nodes");
    }
  });
}

std::optional<std::string> lack_of_memory(const std::vector<double>& bytes, double host_bytes, const Devices& devices,
                                          const comm::World& world) {
  std::map<std::size_t, double> needed = claims_on_node(bytes, devices, world);
  double on_host = 0;
  for (const auto& claim : world.node().all_gather_values(std::vector{host_bytes})) on_host += claim.front();
  std::string lack;
  const auto weigh = [&](double wanted, Index free, const DeviceDescription& device) {
    if (wanted > real(free)) lack = describe_lack(wanted, real(free), device);
  };
  if (on_host > 0) weigh(on_host + kReserveBytes, available_memory_bytes(), {.kind = DeviceKind::kCpu});
  for (const auto& device : devices) {
    const bool is_host = device->description().kind != DeviceKind::kCuda;
    weigh(needed[memory_of(*device)] + (is_host ? on_host : 0), device->free_bytes(), device->description());
  }
  for (const std::string& each : world.all_gather(lack)) {
    if (!each.empty()) return each;
  }
  return std::nullopt;
}

void check_same_problem(const Setup& setup, const comm::World& world) {
  const Problem& problem = setup.problem;
  std::string mine = fmt::format("{} on {} ({}) from {} at generation {} for {}", problem.rule->identity(),
                                 format_extents(problem.replica_size(), problem.dimensions()), problem.boundary_name(),
                                 setup.soup ? fmt::format("soup {} with seed {}", setup.soup->density, setup.soup->seed)
                                 : setup.input ? "a file"
                                               : "its own start",
                                 setup.start_generation, counted(problem.steps, "step"));
  if (setup.has_boxed_soup()) mine += " in a box of " + format_soup_box(*setup.soup->box, problem.dimensions());
  if (!setup.soup && problem.rule->is_random()) mine += fmt::format(" with seed {}", problem.seed);
  if (problem.replicas) {
    mine += fmt::format(" in {} with digest {}", counted(problem.replica_count(), "replica"),
                        digest(io::identity_of(problem).replicas));
  }
  for (const auto& [what, mark] : io::identity_of(problem).data) mine += fmt::format(" with a {} of {}", what, mark);
  const std::string first = world.broadcast(mine);
  world.agree([&] {
    if (mine != first) throw InputError("its problem differs from rank 0's: {}, not {}", mine, first);
  });
}

std::vector<kernels::Kernels> compile_kernels(const Plan& plan, const Devices& devices, const comm::World& world,
                                              Reporter& reporter, Record& record, const KernelCache& cache) {
  const Stopwatch compiling;
  std::vector<kernels::Kernels> kernels;
  world.agree([&] {
    if (cache.problem() && cache.misses() == 0 && plan.device().kind != DeviceKind::kReference) {
      reporter.warning(
          fmt::format("kernels are not cached, as {}; HALOCELL_CACHE names another folder", *cache.problem()));
    }
    for (const auto& device : devices) kernels.push_back(kernels::load_kernels(plan, cache, *device));
    record.gates = plan.gates();
    record.overheads.compiles = cache.misses() > 0;
  });
  record.overheads.compiles = world.any(record.overheads.compiles);
  record.compile_seconds += world.max(compiling.seconds());
  return kernels;
}

void describe_layout(const engine::Engine& engine, Record& record) {
  const Plan& plan = engine.plan();
  const comm::World& world = engine.world();
  record.device = plan.device();

  record.split = plan.partition().split();
  record.halo_depth = plan.halo_depth();
  record.transport = engine.transport();
  record.kernel = plan.kernel().name();
  record.config = plan.config();
  Index bytes = 0;
  bool overlap = false;
  const Index blocks_per_rank = plan.partition().blocks() / world.size();
  for (Index i = 0; i < blocks_per_rank; ++i) {
    const BlockPlan block = plan.block(world.rank() * blocks_per_rank + i);
    bytes = std::max(bytes, block.bytes());
    overlap = overlap || !block.shell.empty();
  }
  record.bytes_per_device = std::max(record.bytes_per_device, static_cast<Index>(world.max(real(bytes))));
  record.overlap = world.any(overlap);
}

std::string describe_devices(const engine::Engine& engine) {
  const Plan& plan = engine.plan();
  const DeviceDescription& device = plan.device();
  const std::string parts = counted(device.processors, device.kind == DeviceKind::kCuda ? "multiprocessor" : "thread");
  std::string text = fmt::format("backend {}: {}, {}, {}", name_of(device.kind), device.name, device.target, parts);
  if (plan.partition().blocks() == 1) return text;
  return text + fmt::format(" each; {} blocks on {}, halo depth {}, transport {}",
                            format_split(plan.partition().split(), plan.problem()),
                            counted(engine.world().size(), "rank"), plan.halo_depth(), engine.transport());
}

}  // namespace halocell::simulation
