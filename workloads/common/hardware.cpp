#include "workloads/common/hardware.hpp"

#include "base/text.hpp"
#include "device/host/host_machine.hpp"
#include "model/presets.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::workloads {
namespace {

/// The devices of this node that draw on the same memory as this one, itself included.
Index sharers_of(const Device& device, const std::vector<std::string>& ids_by_rank) {
  Index sharers = 0;
  for (const std::string& ids : ids_by_rank) sharers += std::ranges::count(split(ids, "\n"), device.memory_id());
  return sharers;
}

void check_fits(const std::string& what, double bytes, std::string_view where, double usable, double free) {
  if (bytes > usable) {
    throw InputError("{} do not fit: they need {} on {}, which has {}. Use more nodes or GPUs", what,
                     format_bytes(bytes), where, format_bytes(usable));
  }
  if (bytes > free)
    throw Failure("{} need {} on {}, and only {} is free", what, format_bytes(bytes), where, format_bytes(free));
}

}  // namespace

Hardware::Hardware(const api::Layout& layout, const comm::World& ranks, Reporter& reporter)
    : world(ranks),
      devices(simulation::open_devices(api::devices_of(layout), ranks, reporter)),
      connection(comm::connect(api::transport_of(layout), devices, ranks)),
      placement(simulation::placement_of(devices, api::devices_of(layout), connection, false, ranks)) {
  if (connection.nccl_failure) reporter.warning("MPI is used in place of NCCL: " + *connection.nccl_failure);
}

model::Machine Hardware::assumed_machine() const {
  const bool is_gpu = description().kind == DeviceKind::kCuda;
  model::Machine machine{.name = description().name,
                         .estimate = true,
                         .device = description(),
                         .memory_bytes = real(devices.front()->usable_bytes()),
                         .gpus_per_node = is_gpu ? 1 : 0,
                         .has_nccl = is_gpu,
                         .constants = model::nominal_constants(description().kind)};
  model::assume_sums_and_spread(machine);
  model::add_estimated_links(machine);
  return machine;
}

void Hardware::check_room(const std::string& what, double device_bytes, double root_bytes) const {
  std::string ids;
  for (const auto& device : devices) ids += device->memory_id() + "\n";
  const std::vector<std::string> ids_by_rank = world.node().all_gather(ids);
  world.agree([&] {
    double host_bytes = world.is_root() ? root_bytes : 0;
    for (const auto& device : devices) {
      const double bytes = real(sharers_of(*device, ids_by_rank)) * device_bytes;
      if (description().kind == DeviceKind::kCuda) {
        check_fits(what, bytes, "a GPU", real(device->usable_bytes()), real(device->free_bytes()));
      } else if (device == devices.front()) {
        host_bytes += bytes;
      }
    }
    check_fits(what, host_bytes, "a node", real(usable_memory_bytes()), real(available_memory_bytes()));
  });
}

void check_backend(api::Backend backend) {
  if (backend == api::Backend::kReference)
    throw InputError("--backend reference is for automata: give auto, cuda or cpu");
}

}  // namespace halocell::workloads
