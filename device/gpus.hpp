// Finds and opens GPUs. A build without CUDA has these functions too, and finds none.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "device/device.hpp"

namespace halocell {

struct GpuSurvey {
  /// The UUID of each visible GPU, by its ordinal.
  std::vector<std::string> uuids;
  std::string why_none;
  /// There is a driver, and it should have worked.
  bool unusable = false;
  /// The version of CUDA that the driver runs, such as 13000.
  int driver_version = 0;
};

GpuSurvey survey_gpus();

/// Cuts a GPU into equal sets of multiprocessors, each acting as a device.
struct Slicing {
  int slices = 1;
  /// For each slice; 0 for as many as there is room for.
  int processors = 0;
};

/// A device for each slice of each GPU. Throws InputError if a GPU cannot be cut like that.
Devices open_gpus(const std::vector<int>& ordinals, const Slicing& slicing, Reporter* reporter = nullptr);

/// Waits for all that has been queued on a CUstream of another library's. Null is the GPU's default stream.
void wait_for_foreign_stream(Device& gpu, void* stream);

/// Gives the calling thread its CUDA context back at the end, since other libraries take that for their current GPU.
class GpuGuard {
 public:
  GpuGuard();
  GpuGuard(const GpuGuard&) = delete;
  GpuGuard& operator=(const GpuGuard&) = delete;
  ~GpuGuard();

  /// Does that now for the thread's innermost guard, before a call into the caller's code.
  static void hand_back();

 private:
  GpuGuard* outer_ = nullptr;
  /// Nothing until a GPU has been opened.
  std::optional<void*> context_;
};

}  // namespace halocell
