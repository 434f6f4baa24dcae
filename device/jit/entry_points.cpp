#include "device/jit/entry_points.hpp"

#include <algorithm>

#include "device/host/host_device.hpp"
#include "device/jit/host_compiler.hpp"

namespace halocell {
namespace {

class HostEntryPoints final : public EntryPoints {
 public:
  explicit HostEntryPoints(const std::string& binary) : module_(binary) {}

  void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
              Index item_cells) override {
    const auto run = module_.function<void(const void*, Index, Index, Index)>(entry.c_str());
    const Index share = host_group_rows(item_cells);
    const Index shares = ceil_div(items, share);
    static_cast<HostStream&>(stream).parallel_for(parts * shares, [&](Index i, int /*thread*/) {
      const Index first = i % shares * share;
      run(task, i / shares, first, std::min(first + share, items));
    });
  }

 private:
  HostModule module_;
};

class GpuEntryPoints final : public EntryPoints {
 public:
  GpuEntryPoints(Device& device, const std::vector<Binary>& binaries, int threads, Start start) : threads_(threads) {
    for (const auto& [cubin, entries] : binaries) {
      const std::vector<GpuFunction> loaded = load_gpu_functions(device, cubin, entries, start);
      for (std::size_t i = 0; i < entries.size(); ++i) functions_[entries[i]] = loaded[i];
    }
  }

  void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
              Index /*item_cells*/) override {
    void* argument = const_cast<void*>(task);
    functions_.at(entry).launch_with(stream, {ceil_div(items, threads_), parts, threads_}, &argument);
  }

  KernelReport report(const std::string& entry) const override { return functions_.at(entry).report(); }

 private:
  int threads_;
  std::map<std::string, GpuFunction> functions_;
};

}  // namespace

std::unique_ptr<EntryPoints> load_entries(Device& device, const std::vector<Binary>& binaries, int threads,
                                          Start start) {
  if (device.description().kind == DeviceKind::kCuda)
    return std::make_unique<GpuEntryPoints>(device, binaries, threads, start);
  return std::make_unique<HostEntryPoints>(binaries.front().bytes);
}

}  // namespace halocell
