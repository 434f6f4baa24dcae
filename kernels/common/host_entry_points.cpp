#include "device/host/host_device.hpp"
#include "kernels/common/host_compiler.hpp"
#include "kernels/common/host_kernels.hpp"

namespace halocell {
namespace {

class HostEntryPoints final : public EntryPoints {
 public:
  explicit HostEntryPoints(const std::string& binary) : module_(binary) {}

  void launch(Stream& stream, const std::string& entry, const void* task, Index parts, Index items,
              Index item_cells) override {
    using kernel::i64;
    const auto run = module_.function<void(const void*, i64, i64, i64)>(entry.c_str());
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

}  // namespace

std::unique_ptr<EntryPoints> load_host_entries(const std::string& binary) {
  return std::make_unique<HostEntryPoints>(binary);
}

}  // namespace halocell
