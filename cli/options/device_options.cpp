#include "cli/options/device_options.hpp"

#include "base/text.hpp"
#include "device/host/host_device.hpp"

namespace halocell::cli {

OptionGroup device_options() {
  return {"Devices (none of these changes a result)",
          {backend_option(),
           {"threads", "N", "CPU threads in each rank. Default: its share of the cores."},
           {"devices", "LIST", "The GPUs to drive: all, or 0,1,... Default: one for each rank."},
           {"slices", "N", "Cut each GPU into N sets of multiprocessors, each acting as a device."},
           {"slice-size", "N", "Multiprocessors in each slice. Default: as many as fit."},
           {"transport", "NAME", "How halos travel: auto, peer, mpi or nccl."},
           {"mpi-device-buffers", nullptr, "Hand GPU memory straight to MPI, which must be CUDA-aware."},
           stall_option()}};
}

Option backend_option() { return {"backend", "NAME", "auto (a GPU if there is one), cuda, cpu or reference."}; }

Option stall_option() {
  return {"stall-timeout", "SECONDS", "End the job if a rank keeps others waiting this long. Default: 300; 0: never."};
}

std::optional<DeviceKind> read_backend(const Settings& settings) {
  const std::size_t backend = settings.choice("backend", {"auto", "cuda", "cpu", "reference"}).value_or(0);
  if (backend == 0) return std::nullopt;
  return static_cast<DeviceKind>(backend - 1);
}

std::optional<std::vector<int>> read_gpus(const Settings& settings) {
  constexpr Index kMaxGpus = 1024;
  if (!settings.has("devices")) return std::nullopt;
  if (lower_case(settings.get("devices")->text) == "all") return std::vector<int>{};
  const std::vector<Index> ordinals = *settings.integers("devices", 0, kMaxGpus);
  return std::vector<int>(ordinals.begin(), ordinals.end());
}

DeviceRequest read_device_request(const Settings& settings) {
  return {read_backend(settings),
          settings.integer("threads", 1, kMaxThreads),
          read_gpus(settings),
          {static_cast<int>(settings.integer("slices", 1, kMaxSlices).value_or(1)),
           static_cast<int>(settings.integer("slice-size", 1, 4096).value_or(0))}};
}

TransportChoice read_transport(const Settings& settings) {
  return {static_cast<TransportKind>(
              settings.choice("transport", {kTransportNames.begin(), kTransportNames.end()}).value_or(0)),
          settings.enabled("mpi-device-buffers")};
}

double read_stall_seconds(const Settings& settings) { return settings.real("stall-timeout", 0, 1e9).value_or(300); }

}  // namespace halocell::cli
