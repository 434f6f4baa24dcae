#include "model/presets.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/machine_json.hpp"

namespace halocell::model {
namespace {

/// What device buffers add to the latency of host buffers, in OSU's figures for V100 nodes.
constexpr double kDeviceLatencySeconds = 14.5e-6;
constexpr double kH100Nvlink = 374e9;

struct NetworkPreset {
  std::string_view name;
  /// In microseconds: one message by its bytes, and a sum by the nodes.
  Curve message;
  Curve sums;
};

const std::vector<NetworkPreset>& networks() {
  static const Curve kFabricSums{{{2, 3.3}, {8, 5.9}, {32, 10}}};
  static const std::vector<NetworkPreset> all{
      {"infiniband-hdr",
       {{{8, 1.58}, {4096, 3.49}, {16384, 5.31}, {65536, 8.98}, {1 << 20, 49.4}, {1 << 22, 176.9}}},
       kFabricSums},
      {"infiniband-ndr",
       {{{8, 1.58}, {4096, 3.41}, {16384, 4.98}, {65536, 7.65}, {1 << 20, 28.2}, {1 << 22, 91.9}}},
       kFabricSums},
      {"infiniband-edr",
       {{{8, 1.77}, {4096, 4.43}, {16384, 7.8}, {65536, 12.8}, {1 << 20, 111}, {1 << 22, 426.9}}},
       kFabricSums},
      {"slingshot",
       {{{8, 2.86}, {4096, 4.66}, {8192, 7.59}, {65536, 9.92}, {1 << 20, 50.6}, {1 << 22, 180.4}}},
       kFabricSums},
      {"cloud-ethernet",
       {{{8, 41.2}, {4096, 42.5}, {16384, 56.9}, {65536, 184.6}, {1 << 20, 613.9}, {1 << 22, 1875}}},
       {{{4, 147}, {8, 200}, {16, 407}, {32, 424}}}}};
  return all;
}

/// The first is the GPU of measured_h100().
const std::vector<DataSheet>& data_sheets() {
  constexpr double kA100Nvlink = kH100Nvlink * 2 / 3;
  static const std::vector<DataSheet> all{{"h100-infiniband", "NVIDIA H100 80GB HBM3", "sm_90", 132, 1.98e9, 84e9,
                                           3.35e12, 50e6, kH100Nvlink, 52e9, 8, "infiniband-hdr", 8},
                                          {"h200-infiniband", "NVIDIA H200", "sm_90", 132, 1.98e9, 149e9, 4.8e12, 50e6,
                                           kH100Nvlink, 52e9, 8, "infiniband-ndr", 8},
                                          {"gh200-slingshot", "NVIDIA GH200 120GB", "sm_90", 132, 1.98e9, 101e9, 4e12,
                                           50e6, 115e9, 370e9, 4, "slingshot", 4},
                                          {"b200-infiniband", "NVIDIA B200", "sm_100", 148, 1.965e9, 190e9, 7.67e12,
                                           126e6, 2 * kH100Nvlink, 52e9, 8, "infiniband-ndr", 8},
                                          {"a100-infiniband", "NVIDIA A100-SXM4-80GB", "sm_80", 108, 1.41e9, 84e9,
                                           2.04e12, 40e6, kA100Nvlink, 23e9, 4, "infiniband-hdr", 2},
                                          {"a100-40gb-infiniband", "NVIDIA A100-SXM4-40GB", "sm_80", 108, 1.41e9, 42e9,
                                           1.555e12, 40e6, kA100Nvlink, 23e9, 4, "infiniband-hdr", 4},
                                          {"a100-40gb-slingshot", "NVIDIA A100-SXM4-40GB", "sm_80", 108, 1.41e9, 42e9,
                                           1.555e12, 40e6, kA100Nvlink, 23e9, 4, "slingshot", 4},
                                          {"a100-cloud-ethernet", "NVIDIA A100-SXM4-80GB", "sm_80", 108, 1.41e9, 84e9,
                                           2.04e12, 40e6, kA100Nvlink, 23e9, 4, "cloud-ethernet", 1}};
  return all;
}

template <class Presets>
std::vector<std::string_view> names_of(const Presets& presets) {
  std::vector<std::string_view> names(presets.size());
  std::ranges::transform(presets, names.begin(), [](const auto& preset) { return std::string_view(preset.name); });
  return names;
}

Curve in_seconds(Curve microseconds) {
  for (Curve::Entry& entry : microseconds.entries) entry.y *= 1e-6;
  return microseconds;
}

/// A host's core copies within its node itself, so nothing hides that.
Link assumed_link(const Machine& machine, const Route& route, Curve one_message) {
  for (Curve::Entry& entry : one_message.entries)
    entry.y += route.transport == TransportKind::kNccl ? kDeviceLatencySeconds : 0;
  const double host_message_seconds = !machine.is_gpu() ? 0 : route.in_graph ? 2e-6 : 6e-6;
  const double hidden_share = machine.is_gpu() || route.locality == Locality::kNetwork ? 0.5 : 0;
  return estimated_link(one_message, {0, 0, 0.5e-6, host_message_seconds, hidden_share},
                        route.locality == Locality::kGpu);
}

Link link_within_node(const Machine& machine, const Route& route, double gpu_link_bytes_per_second) {
  constexpr double kCoreCopyBytesPerSecond = 6e9;
  if (route.locality == Locality::kGpu && measured_h100().interconnect.links.contains(route)) {
    Link link = measured_h100().interconnect.links.at(route);
    link.largest_measured_bytes = 0;
    return link;
  }
  const bool is_by_core = !machine.is_gpu() || route.transport == TransportKind::kMpi;
  const double latency_seconds = !machine.is_gpu() && route.transport == TransportKind::kPeer ? 1e-7 : 2e-6;
  return assumed_link(machine, route,
                      message_curve(latency_seconds, is_by_core ? kCoreCopyBytesPerSecond : gpu_link_bytes_per_second));
}

void add_links(Machine& machine, double gpu_link_bytes_per_second) {
  std::map<Route, Link>& links = machine.interconnect.links;
  // A network that MPI has measured is a better guess for NCCL than any preset.
  const auto mpi = links.find({TransportKind::kMpi, Locality::kNetwork});
  const Curve network = mpi != links.end() ? mpi->second.rows.front().alone : in_seconds(networks().front().message);
  for (const Route& route : routes_of(machine)) {
    if (links.contains(route)) continue;
    links[route] = route.locality == Locality::kNetwork ? assumed_link(machine, route, network)
                                                        : link_within_node(machine, route, gpu_link_bytes_per_second);
  }
}

}  // namespace

const Machine& measured_h100() {
  static const Machine machine = parse_profile(JsonReader::parse(
      profile_files().at("model/profiles/h100.json"), "h100.json", "machine profile", kMachineFormatVersion));
  return machine;
}

Machine machine_from(const DataSheet& sheet) {
  const DataSheet& h100 = data_sheets().front();
  const Machine& measured = measured_h100();
  Machine machine{
      .name = sheet.name,
      .estimate = true,
      .device = {DeviceKind::kCuda, sheet.gpu, sheet.target, sheet.processors, measured.device.registers_per_processor},
      .memory_bytes = sheet.memory_bytes,
      .gpus_per_node = sheet.gpus_per_node,
      .has_nccl = true,
      .constants = measured.constants};
  const double clock = sheet.clock_hertz / h100.clock_hertz;
  Constants& c = machine.constants;
  c.gates_per_second *= clock;
  for (Curve::Entry& entry : c.processor_bandwidth.entries) entry.y *= clock;
  for (double* time :
       {&c.gate_latency_seconds, &c.barrier_seconds, &c.row_seconds, &c.whole_run_seconds, &c.partial_run_seconds})
    *time /= clock;
  const Bandwidth figures = c.bandwidth_figures();
  const double memory = figures.memory_bytes_per_second * sheet.memory_bytes_per_second / h100.memory_bytes_per_second;
  const double cache = figures.cache_bytes_per_second * clock * sheet.processors / h100.processors;
  c.reshape_bandwidth(
      {figures.cache_bytes * sheet.cache_bytes / h100.cache_bytes, std::max(cache, 1.5 * memory), memory});
  // They depend on the site's file system, and not on its GPUs.
  const Constants nominal = nominal_constants(DeviceKind::kCuda);
  for (const auto member :
       {&Constants::checkpoint_seconds, &Constants::checkpoint_bytes_per_second, &Constants::storage_bytes_per_second})
    c.*member = nominal.*member;

  machine.interconnect.ports_per_node = sheet.ports_per_node;
  machine.interconnect.staging = message_curve(measured.interconnect.staging.at(0), sheet.host_bytes_per_second);
  assume_sums_and_spread(machine);
  use_network_preset(machine, sheet.network);
  add_links(machine, sheet.gpu_link_bytes_per_second);
  return machine;
}

std::vector<std::string_view> machine_preset_names() { return names_of(data_sheets()); }
std::vector<std::string_view> network_preset_names() { return names_of(networks()); }

std::optional<Machine> machine_preset(std::string_view name) {
  const auto sheet = std::ranges::find(data_sheets(), name, &DataSheet::name);
  return sheet != data_sheets().end() ? std::optional(machine_from(*sheet)) : std::nullopt;
}

void use_network_preset(Machine& machine, std::string_view name) {
  const auto preset = std::ranges::find(networks(), name, &NetworkPreset::name);
  if (preset == networks().end()) {
    throw InputError("unknown network {}: there are {}", in_quotes(name), fmt::join(network_preset_names(), ", "));
  }
  for (const Route& route : routes_of(machine)) {
    if (route.locality == Locality::kNetwork)
      machine.interconnect.links[route] = assumed_link(machine, route, in_seconds(preset->message));
  }
  machine.interconnect.network_sums = in_seconds(preset->sums);
  std::erase_if(machine.assumptions, [](const std::string& each) { return each.starts_with("the network is "); });
  machine.assumptions.push_back(fmt::format("the network is {}, from published figures", name));
}

std::vector<Route> routes_of(const Machine& machine) {
  using enum TransportKind;
  using enum Locality;
  if (!machine.is_gpu()) return {{kPeer, kNode}, {kMpi, kNode}, {kMpi, kNetwork}};
  return {{kPeer, kGpu}, {kPeer, kGpu, true}, {kPeer, kNode}, {kPeer, kNode, true}, {kMpi, kGpu},
          {kMpi, kNode}, {kMpi, kNetwork},    {kNccl, kNode}, {kNccl, kNetwork}};
}

void add_estimated_links(Machine& machine) { add_links(machine, kH100Nvlink); }

void assume_sums_and_spread(Machine& machine) {
  constexpr double kLastingSpread = 0.01;
  machine.interconnect.node_sums = in_seconds({{{2, 1}, {8, 3}}});
  machine.interconnect.network_sums = in_seconds(networks().front().sums);
  machine.spread = {{}, kLastingSpread};
  if (machine.is_gpu() && machine.interconnect.staging.entries.empty())
    machine.interconnect.staging = message_curve(8e-6, 52e9);
}

}  // namespace halocell::model
