#include "simulation/devices.hpp"

#include <fmt/ranges.h>

#include <map>
#include <numeric>
#include <set>

#include "base/sick_nodes.hpp"
#include "base/text.hpp"
#include "device/host/host_device.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::simulation {
namespace {

/// A sentence with the other nodes on which this holds, or nothing.
std::string other_nodes(bool holds, const comm::World& world) {
  const std::vector<std::string> all = world.all_gather(holds ? node_name() : "");
  std::set<std::string> names(all.begin(), all.end());
  names.erase("");
  names.erase(node_name());
  return names.empty() ? "" : fmt::format(". Nor is there on {:.300}", fmt::to_string(fmt::join(names, ", ")));
}

DeviceKind choose_backend(const DeviceRequest& request, const GpuSurvey& survey, const comm::World& world,
                          Reporter& reporter) {
  const bool names_gpus = request.gpus || request.slicing.processors > 0;
  if (request.backend.value_or(DeviceKind::kCuda) != DeviceKind::kCuda) {
    world.agree([&] {
      if (names_gpus)
        throw InputError("--devices and --slice-size are for GPUs, not --backend {}", name_of(*request.backend));
    });
    return *request.backend;
  }
  if (request.backend || names_gpus) {
    const bool should_have_one =
        world.any(!survey.uuids.empty()) || survey.unusable || environment("SLURM_GPUS_ON_NODE");
    const std::string others = world.any(survey.uuids.empty()) ? other_nodes(survey.uuids.empty(), world) : "";
    world.agree([&] {
      if (!survey.uuids.empty()) return;
      if (should_have_one) fail_this_node("there is no GPU to run on: " + survey.why_none + others);
      throw InputError("there is no GPU to run on: {}", survey.why_none);
    });
    return DeviceKind::kCuda;
  }
  if (world.all(!survey.uuids.empty())) return DeviceKind::kCuda;
  if (world.any(!survey.uuids.empty())) reporter.warning("some ranks have no GPU, so all run on CPUs");
  return DeviceKind::kCpu;
}

std::vector<int> gpu_pool(const DeviceRequest& request, const GpuSurvey& survey) {
  std::vector<int> pool = request.gpus.value_or(std::vector<int>{});
  if (pool.empty()) {
    pool.resize(survey.uuids.size());
    std::iota(pool.begin(), pool.end(), 0);
  }
  for (const int gpu : pool) {
    if (gpu >= std::ssize(survey.uuids)) {
      throw InputError("there is no GPU {}: this process sees {}, numbered from 0", gpu,
                       counted(std::ssize(survey.uuids), "GPU"));
    }
    if (std::ranges::count(pool, gpu) > 1) throw InputError("GPU {} is named twice; --slices cuts one in parts", gpu);
  }
  return pool;
}

Devices open_rank_gpus(const DeviceRequest& request, const GpuSurvey& survey, const comm::World& world,
                       Reporter& reporter) {
  std::vector<int> pool;
  world.agree([&] { pool = gpu_pool(request, survey); });
  const auto uuids_of = [&](const std::vector<int>& gpus) {
    std::string uuids;
    for (const int gpu : gpus) uuids += survey.uuids[gpu] + " ";
    return uuids;
  };
  const comm::World& node = world.node();
  const std::vector<std::string> pools = node.all_gather(uuids_of(pool));
  const auto place = static_cast<int>(std::count(pools.begin(), pools.begin() + node.rank(), pools[node.rank()]));
  const auto sharers = static_cast<int>(std::ranges::count(pools, pools[node.rank()]));
  Devices devices;
  world.agree([&] {
    devices = open_gpus(share_gpus(pool, request.gpus.has_value(), place, sharers), request.slicing, &reporter);
  });

  if (ranks_share_gpus(devices, world)) reporter.warning("ranks share a GPU, and will take turns on it");
  return devices;
}

/// Each CPU is shared equally among the ranks that are allowed on it.
double share_of_cpus(const comm::World& node) {
  const std::vector<int> mine = allowed_cpus();
  std::map<int, int> claims;
  for (const std::vector<int>& cpus : node.all_gather_values(mine)) {
    for (const int cpu : cpus) ++claims[cpu];
  }
  double share = 1e-9;  // So that thirds add up to a whole.
  for (const int cpu : mine) share += 1.0 / claims[cpu];
  return share;
}

int threads_for(const DeviceRequest& request, double share) {
  const std::string from_environment = split(environment("OMP_NUM_THREADS").value_or(""), ",").front();
  const Index usual = parse_integer(from_environment).value_or(static_cast<Index>(share));
  return static_cast<int>(std::clamp<Index>(request.threads.value_or(usual), 1, kMaxThreads));
}

Devices open_rank_cpus(DeviceKind kind, const DeviceRequest& request, const comm::World& world, Reporter& reporter) {
  const int threads = host_threads(request, world);
  if (threads_share_cores(request, world)) {
    reporter.warning(world.size() > 1 ? "ranks or their threads share a core, and will take turns on it"
                                      : "there are more threads than cores, and they will take turns");
  }
  Devices devices(request.slicing.slices);
  for (auto& device : devices) device = open_host_device(describe_host(kind, threads));
  return devices;
}

}  // namespace

int host_threads(const DeviceRequest& request, const comm::World& world) {
  return threads_for(request, share_of_cpus(world.node()));
}

bool threads_share_cores(const DeviceRequest& request, const comm::World& world) {
  const double share = share_of_cpus(world.node());
  return world.any(threads_for(request, share) > share);
}

std::vector<int> share_gpus(const std::vector<int>& pool, bool several, int place, int sharers) {
  const auto count = static_cast<int>(pool.size());
  if (!several || count <= sharers) return {pool[place % count]};
  if (count % sharers != 0)
    throw InputError("{} GPUs cannot be shared evenly among the node's {} ranks", count, sharers);
  const std::ptrdiff_t each = count / sharers;
  return {pool.begin() + place * each, pool.begin() + (place + 1) * each};
}

Devices open_devices(const DeviceRequest& request, const comm::World& world, Reporter& reporter) {
  const bool may_use_gpus = request.backend.value_or(DeviceKind::kCuda) == DeviceKind::kCuda;
  const GpuSurvey survey = may_use_gpus ? survey_gpus() : GpuSurvey{};
  const DeviceKind kind = choose_backend(request, survey, world, reporter);
  if (may_use_gpus && kind != DeviceKind::kCuda && survey.unusable)
    reporter.warning("no GPU is used: " + survey.why_none);
  Devices devices = kind == DeviceKind::kCuda ? open_rank_gpus(request, survey, world, reporter)
                                              : open_rank_cpus(kind, request, world, reporter);
  const std::size_t on_first = world.broadcast_value(devices.size());
  world.agree([&] {
    if (devices.size() != on_first) {
      throw InputError("every rank needs equally many devices, but this has {} and rank 0 has {}", devices.size(),
                       on_first);
    }
  });
  return devices;
}

Placement placement_of(const Devices& devices, const DeviceRequest& request, const comm::Connection& connection,
                       bool graphs, const comm::World& world) {
  Placement placement{.ranks = world.size(),
                      .ranks_per_node = static_cast<Index>(world.max(world.node().size())),
                      .devices_per_rank = std::ssize(devices),
                      .slices = request.slicing.slices,
                      .processors = world.broadcast_value(devices.front()->description().processors),
                      .graphs = graphs};
  set_transports(connection.choice, connection.kind, placement);
  return placement;
}

bool ranks_share_gpus(const Devices& devices, const comm::World& world) {
  if (devices.front()->description().kind != DeviceKind::kCuda) return false;
  std::string mine;
  for (const auto& device : devices) mine += device->memory_id() + " ";
  const std::vector<std::string> taken = world.node().all_gather(mine);
  const bool shared = std::ranges::any_of(devices, [&](const auto& device) {
    const auto has_it = [&](const std::string& uuids) { return uuids.find(device->memory_id()) != std::string::npos; };
    return std::ranges::count_if(taken, has_it) > 1;
  });
  return world.any(shared);
}

}  // namespace halocell::simulation
