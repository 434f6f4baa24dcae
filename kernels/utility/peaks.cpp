#include "kernels/utility/peaks.hpp"

#include <cmath>
#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "device/jit/entry_points.hpp"
#include "device/jit/gpu_module.hpp"
#include "device/jit/host_compiler.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/utility/task_runner.hpp"
#include "kernels/utility/templates/peak_task.hpp"

namespace halocell::kernels {
namespace {

using kernel::PeakTask;
using Cells = std::vector<unsigned char>;

constexpr int kPeakThreads = 256;
/// The grid repeats these rows.
constexpr Index kRows = 64;

std::unique_ptr<EntryPoints> load(Device& device, const KernelCache& cache) {
  const std::string binary = cache.binary(peak_program(device.description()), compiler_for(device.description()));
  return load_entries(device,
                      {{binary, {"gates", "copy", "to_and_fro", "textbook_life", "count_plainly", "count_aggregated"}}},
                      kPeakThreads);
}

Cells next_generation(const Cells& cells, Index side) {
  Cells next(cells.size());
  for_each_point(Box::rectangle(0, 0, side, kRows), [&](const Point& cell) {
    int count = 0;
    for_each_point(Box::rectangle(cell[kX] + side - 1, cell[kY] + kRows - 1, 3, 3),
                   [&](const Point& near) { count += cells[near[kY] % kRows * side + near[kX] % side]; });
    const Index index = cell[kY] * side + cell[kX];
    next[index] = count == 3 || (count == 4 && cells[index] != 0) ? 1 : 0;
  });
  return next;
}

/// A random grid on a device, and the kernels that read it.
class Bench {
 public:
  Bench(Device& device, const KernelCache& cache, int side)
      : name_(device.description().name),
        entries_(load(device, cache)),
        stream_(device.make_stream(Device::Priority::kNormal)),
        bytes_(Index{side} * side),
        from_(device.allocate(bytes_)),
        to_(device.allocate(bytes_)),
        task_{reinterpret_cast<unsigned char*>(from_.get()), reinterpret_cast<unsigned char*>(to_.get()), side},
        cells_(kRows * side) {
    std::ranges::generate(cells_, [bits = std::mt19937()]() mutable { return bits() % 2; });
    for (Index at = 0; at < bytes_; at += std::ssize(cells_))
      stream_->copy(from_.get() + at, cells_.data(), cells_.size());
  }

  const Cells& cells() const { return cells_; }

  double items_per_second(const char* entry, Index items, Index item_cells) {
    double least = HUGE_VAL;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      stream_->synchronize();
      const Stopwatch running;
      for (int i = 0; i < kLaunches; ++i) entries_->launch(*stream_, entry, &task_, 1, items, item_cells);
      stream_->synchronize();
      least = std::min(least, running.seconds());
    }
    return static_cast<double>(kLaunches * items) / least;
  }

  /// In the last rows of the result.
  void expect(const Cells& wanted, std::string_view what) {
    Cells found(wanted.size());
    stream_->copy(found.data(), to_.get() + bytes_ - found.size(), found.size());
    stream_->synchronize();
    require(found == wanted, what);
  }

  /// Over the grid's first rows, so many times kRows of them.
  double counted_bits_per_second(const char* entry, Index item_words, Index repeats) {
    std::uint64_t total = 0;
    stream_->copy(to_.get(), &total, sizeof total);
    const Index items = repeats * std::ssize(cells_) / 4 / item_words;
    const double rate = items_per_second(entry, items, item_words);
    stream_->copy(&total, to_.get(), sizeof total);
    stream_->synchronize();
    require(std::cmp_equal(total, repeats * std::ranges::count(cells_, 1) * kAttempts * kLaunches), "a count");
    return rate * static_cast<double>(kWordBits * item_words);
  }

 private:
  static constexpr int kAttempts = 5;
  static constexpr int kLaunches = 8;

  void require(bool right, std::string_view what) const {
    if (!right) throw Failure("{} gives a wrong result on {}", what, name_);
  }

  std::string name_;
  std::unique_ptr<EntryPoints> entries_;
  std::unique_ptr<Stream> stream_;
  Index bytes_;
  Buffer from_;
  Buffer to_;
  PeakTask task_;
  Cells cells_;
};

double gate_rate(Bench& bench, const DeviceDescription& device, int side) {
  const bool gpu = device.kind == DeviceKind::kCuda;
  const Index lanes = gpu ? 1 : device.vector_bits / kWordBits;
  const Index items = std::min<Index>(Index{device.processors} * (gpu ? 8192 : 256), Index{side} * side / lanes / 8);
  return bench.items_per_second("gates", items, PeakTask::kLinks / 16) *
         static_cast<double>(lanes * PeakTask::kChains * PeakTask::kLinks);
}

}  // namespace

Copier::Copier(Device& device, const KernelCache& cache, Index most_bytes)
    : device_(device),
      entries_(load(device, cache)),
      stream_(device.make_stream(Device::Priority::kNormal)),
      buffer_(device.allocate(most_bytes)) {}

double Copier::bytes_per_second(Index working_bytes) {
  const DeviceDescription& device = device_.description();
  const bool gpu = device.kind == DeviceKind::kCuda;
  const Index half = round_down(working_bytes / 2, PeakTask::kHostItemBytes);
  // Enough for some milliseconds.
  const Index times = 2 * ceil_div(Index{device.processors} * (gpu ? 48 << 20 : 24 << 20), 2 * half);
  auto* first = reinterpret_cast<unsigned char*>(buffer_.get());
  const int threads = device.processors * 2048;
  std::array<double, 5> seconds{};
  for (double& each : seconds) {
    const Stopwatch copying;
    for (Index time = 0; time < (gpu ? 1 : times); ++time) {
      const PeakTask task{first + time % 2 * half, first + (1 - time % 2) * half, 0, half / 16, threads,
                          static_cast<int>(times)};
      entries_->launch(*stream_, "to_and_fro", &task, 1, gpu ? threads : half / PeakTask::kHostItemBytes, 64);
    }
    stream_->synchronize();
    each = copying.seconds();
  }
  std::ranges::sort(seconds);
  return real(2 * half * times) / seconds[seconds.size() / 2];
}

void Copier::launch_empty(Stream& stream) {
  const PeakTask task{};
  entries_->launch(stream, "to_and_fro", &task, 1, 1, 1);
}

Program peak_program(const DeviceDescription& device) {
  std::vector<std::string> flags = flags_for(device);
  if (device.kind != DeviceKind::kCuda)
    flags.insert(flags.end(), {"-O3", fmt::format("-DHALOCELL_VECTOR_BYTES={}", device.vector_bits / 8)});
  return {"kernels/utility/templates/peaks.cpp", template_files(), flags};
}

double measure_gate_rate(Device& device, const KernelCache& cache) {
  constexpr int kSide = 4096;
  Bench bench(device, cache, kSide);
  return gate_rate(bench, device.description(), kSide);
}

Peaks measure_peaks(Device& device, const KernelCache& cache, int side) {
  const DeviceDescription& description = device.description();
  const bool gpu = description.kind == DeviceKind::kCuda;
  const Index bytes = Index{side} * side;
  const Index copied_bytes = gpu ? 16 : PeakTask::kHostItemBytes;
  const Index item_cells = gpu ? 1 : PeakTask::kHostItemBytes;
  Bench bench(device, cache, side);
  Peaks found;
  found.gates_per_second = gate_rate(bench, description, side);
  found.bytes_per_second =
      bench.items_per_second("copy", bytes / copied_bytes, 4) * static_cast<double>(2 * copied_bytes);
  bench.expect(bench.cells(), "a copy");
  found.textbook_cells_per_second =
      bench.items_per_second("textbook_life", bytes / item_cells, 16) * static_cast<double>(item_cells);
  bench.expect(next_generation(bench.cells(), side), "the textbook kernel");
  // The plain count is too slow for the whole grid.
  found.plain_bits_per_second = bench.counted_bits_per_second("count_plainly", 1, std::max(side / 4096, 1));
  found.aggregated_bits_per_second =
      bench.counted_bits_per_second("count_aggregated", PeakTask::kCountedWords, side / kRows);
  return found;
}

}  // namespace halocell::kernels
