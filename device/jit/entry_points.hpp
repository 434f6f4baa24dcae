// Compiled functions that each take a task of parts x items of independent work, on any kind of device.
#pragma once

#include "device/jit/gpu_module.hpp"

namespace halocell {

class EntryPoints {
 public:
  virtual ~EntryPoints() = default;
  /// A GPU may also run items past the last, up to a whole block of threads. `item_cells` is about the work of one.
  virtual void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
                      Index item_cells) = 0;
  virtual KernelReport report(const std::string& /*entry*/) const { return {}; }
};

struct Binary {
  std::string bytes;
  std::vector<std::string> entries;
};

/// On a GPU an entry is `void entry(Task)`, in blocks of `threads`, with the part as blockIdx.y. On a host, which takes
/// one binary, it is `void entry(const Task*, part, first_item, end_item)`.
std::unique_ptr<EntryPoints> load_entries(Device& device, const std::vector<Binary>& binaries, int threads,
                                          Start start = Start::kInTurn);

}  // namespace halocell
