#include "cli/device_options.hpp"

#include "base/text.hpp"
#include "device/host_device.hpp"

namespace halocell::cli {

OptionGroup device_options() {
  return {
      "Devices (none of these changes a result)",
      {{"backend", "NAME", "auto (a GPU if there is one), cuda, cpu or reference."},
       {"threads", "N", "CPU threads in each rank. Default: its share of the cores."},
       {"devices", "LIST", "The GPUs to drive: all, or 0,1,... Default: one for each rank."},
       {"slices", "N", "Cut each GPU into N sets of multiprocessors, each acting as a device."},
       {"slice-size", "N", "Multiprocessors in each slice. Default: as many as fit."},
       {"transport", "NAME", "How halos travel: auto, peer, mpi or nccl."},
       {"mpi-device-buffers", nullptr, "Hand GPU memory straight to MPI, which must be CUDA-aware."},
       {"stall-timeout", "SECONDS", "End the job if a rank keeps others waiting this long. Default: 300; 0: never."}}};
}

DeviceRequest read_device_request(const Settings& settings) {
  constexpr Index kMostGpus = 1024;
  DeviceRequest request;
  if (const std::size_t backend = settings.choice("backend", {"auto", "cuda", "cpu", "reference"}).value_or(0)) {
    request.backend = static_cast<DeviceKind>(backend - 1);
  }
  request.threads = settings.integer("threads", 1, kMostThreads);
  if (const auto devices = settings.get("devices")) {
    const auto ordinals =
        lower_case(devices->text) == "all" ? std::vector<Index>{} : *settings.integers("devices", 0, 0, kMostGpus);
    request.gpus.emplace(ordinals.begin(), ordinals.end());
  }
  request.slicing = {static_cast<int>(settings.integer("slices", 1, kMostSlices).value_or(1)),
                     static_cast<int>(settings.integer("slice-size", 1, 4096).value_or(0))};
  return request;
}

TransportChoice read_transport(const Settings& settings) {
  return {static_cast<TransportKind>(settings.choice("transport", {"auto", "peer", "mpi", "nccl"}).value_or(0)),
          settings.enabled("mpi-device-buffers")};
}

double read_stall_seconds(const Settings& settings) { return settings.real("stall-timeout", 0, 1e9).value_or(300); }

}  // namespace halocell::cli
