#include "model/presets.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::model {
namespace {

/// What device buffers add to the latency of host buffers, in OSU's figures for V100 nodes.
constexpr double kDeviceLatencySeconds = 14.5e-6;
/// The driver calls that queue one message, as measured for peer copies on an H100.
constexpr double kHostMessageSeconds = 6e-6;
constexpr double kH100NvlinkBytesPerSecond = 374e9;

struct NetworkPreset {
  std::string_view name;
  /// Below and above the size at which the protocol changes.
  LinkPiece eager;
  LinkPiece rendezvous;
};

constexpr std::array<NetworkPreset, 4> kNetworks{{
    {"infiniband-hdr", {0, 1.58e-6, 3.4e9}, {16384, 6.3e-6, 24.7e9}},
    {"infiniband-edr", {0, 1.8e-6, 2.1e9}, {16384, 6e-6, 9.7e9}},
    {"slingshot", {0, 2.3e-6, 24e9}, {8192, 2.3e-6, 24e9}},
    {"cloud-ethernet", {0, 36e-6, 0.6e9}, {49152, 165e-6, 2.4e9}},
}};

struct MachinePreset {
  std::string_view name;
  std::string_view device;
  std::string_view target;
  int processors;
  double clock_hertz;
  double memory_bytes;
  /// From the data sheet. The share of it that a kernel reaches is taken to be an H100's.
  double peak_bytes_per_second;
  double cache_bytes;
  double nvlink_bytes_per_second;
  double host_bytes_per_second;
  int gpus_per_node;
  std::string_view network;
  double ports_per_node;
};

constexpr std::array<MachinePreset, 3> kMachines{{
    {"h100-infiniband", "NVIDIA H100 80GB HBM3", "sm_90", 132, 1.98e9, 84e9, 3.35e12, 50e6, kH100NvlinkBytesPerSecond,
     52e9, 8, "infiniband-hdr", 8},
    {"a100-infiniband", "NVIDIA A100-SXM4-80GB", "sm_80", 108, 1.41e9, 84e9, 2.04e12, 40e6,
     kH100NvlinkBytesPerSecond * 2 / 3, 23e9, 4, "infiniband-hdr", 2},
    {"a100-cloud-ethernet", "NVIDIA A100-SXM4-80GB", "sm_80", 108, 1.41e9, 84e9, 2.04e12, 40e6,
     kH100NvlinkBytesPerSecond * 2 / 3, 23e9, 4, "cloud-ethernet", 1},
}};

template <class Presets>
std::vector<std::string_view> names_of(const Presets& presets) {
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), &Presets::value_type::name);
  return names;
}

Link estimated_link(const Machine& machine, TransportKind transport, std::vector<LinkPiece> pieces) {
  for (LinkPiece& piece : pieces)
    piece.latency_seconds += transport == TransportKind::kNccl ? kDeviceLatencySeconds : 0;
  constexpr double kMessageSeconds = 0.5e-6;
  constexpr double kHiddenShare = 0.9;
  return {std::move(pieces), kMessageSeconds, machine.is_gpu() ? kHostMessageSeconds : 0, kHiddenShare};
}

std::vector<TransportKind> transports_between_ranks(const Machine& machine) {
  if (!machine.is_gpu()) return {TransportKind::kMpi};
  return {TransportKind::kMpi, TransportKind::kNccl};
}

void add_node_links(Machine& machine, double nvlink_bytes_per_second) {
  // A host's core does the copying itself, so nothing hides it.
  const auto add = [&](Route route, double latency_seconds, double bytes_per_second) {
    Link link = estimated_link(machine, route.transport, {{0, latency_seconds, bytes_per_second}});
    if (!machine.is_gpu()) link.hidden_share = 0;
    machine.links.emplace(route, link);
  };
  constexpr double kCoreCopyBytesPerSecond = 6e9;
  add({TransportKind::kMpi, Locality::kNode}, 2e-6, kCoreCopyBytesPerSecond);
  if (!machine.is_gpu()) return add({TransportKind::kPeer, Locality::kNode}, 1e-7, kCoreCopyBytesPerSecond);
  add({TransportKind::kPeer, Locality::kGpu}, 2e-6, machine.constants.memory_bytes_per_second / 4);
  add({TransportKind::kPeer, Locality::kNode}, 2e-6, nvlink_bytes_per_second);
  add({TransportKind::kNccl, Locality::kNode}, 2e-6, nvlink_bytes_per_second);
}

}  // namespace

std::vector<std::string_view> machine_preset_names() { return names_of(kMachines); }
std::vector<std::string_view> network_preset_names() { return names_of(kNetworks); }

std::optional<Machine> machine_preset(std::string_view name) {
  const auto* preset = std::ranges::find(kMachines, name, &MachinePreset::name);
  if (preset == kMachines.end()) return std::nullopt;
  constexpr int kRegistersPerProcessor = 65536;
  const DeviceDescription device{DeviceKind::kCuda, std::string(preset->device), std::string(preset->target),
                                 preset->processors, kRegistersPerProcessor};
  Machine machine{.name = std::string(name),
                  .estimate = true,
                  .device = device,
                  .memory_bytes = preset->memory_bytes,
                  .gpus_per_node = preset->gpus_per_node,
                  .has_nccl = true,
                  .ports_per_node = preset->ports_per_node,
                  .constants = nominal_constants(DeviceKind::kCuda)};

  const MachinePreset& h100 = kMachines.front();
  const double clock = preset->clock_hertz / h100.clock_hertz;
  Constants& c = machine.constants;
  for (double* rate : {&c.gates_per_second, &c.processor_bytes_per_second, &c.cache_bytes_per_second}) *rate *= clock;
  for (double* time : {&c.gate_latency_seconds, &c.generation_seconds, &c.whole_run_seconds, &c.partial_run_seconds})
    *time /= clock;
  c.memory_bytes_per_second *= preset->peak_bytes_per_second / h100.peak_bytes_per_second;
  c.cache_bytes *= preset->cache_bytes / h100.cache_bytes;
  c.staging_bytes_per_second = preset->host_bytes_per_second;
  add_node_links(machine, preset->nvlink_bytes_per_second);
  use_network_preset(machine, preset->network);
  return machine;
}

void use_network_preset(Machine& machine, std::string_view name) {
  const auto* preset = std::ranges::find(kNetworks, name, &NetworkPreset::name);
  if (preset == kNetworks.end()) {
    throw InputError("unknown network {}: there are {}", in_quotes(name), fmt::join(network_preset_names(), ", "));
  }
  for (const TransportKind transport : transports_between_ranks(machine)) {
    machine.links[{transport, Locality::kNetwork}] =
        estimated_link(machine, transport, {preset->eager, preset->rendezvous});
  }
}

void add_estimated_links(Machine& machine) {
  add_node_links(machine, kH100NvlinkBytesPerSecond);
  // A network that one transport has measured is a better guess for the other than any preset.
  const Route mpi{TransportKind::kMpi, Locality::kNetwork};
  const std::vector<LinkPiece> pieces = machine.links.contains(mpi)
                                            ? machine.links.at(mpi).pieces
                                            : std::vector{kNetworks.front().eager, kNetworks.front().rendezvous};
  for (const TransportKind transport : transports_between_ranks(machine)) {
    machine.links.emplace(Route{transport, Locality::kNetwork}, estimated_link(machine, transport, pieces));
  }
}

}  // namespace halocell::model
