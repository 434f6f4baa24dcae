// Puts cells into a store on a device, and gets cells, sums and pictures out of it.
#pragma once

#include <span>

#include "device/device.hpp"
#include "kernels/utility/task_runner.hpp"
#include "plan/density.hpp"
#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell::engine {

/// The host waits for each call, unless it says otherwise.
class CellAccess {
 public:
  CellAccess(Device& device, Stream& stream, kernels::TaskRunner& tasks);

  kernels::CopyBatch upload(const std::vector<kernel::CopyTask>& copies);

  void seed(const kernel::View& cells, const Box& box, const Soup& soup);
  /// `box` is a part of the tile. A tile of one slice stands for every slice, and one of fewer planes fills the first.
  void write(const kernel::View& cells, const Box& box, const Tile& tile);
  Tile read(const kernel::View& cells, const Box& box);
  /// Into a tile of the format that the other gives.
  void read(const kernel::View& cells, Tile& tile);
  /// Within the device.
  void copy(const kernel::View& from, const kernel::View& to, const Box& box);
  /// Memory on the device, which copy() leaves alone and the other calls do not.
  std::byte* scratch(std::size_t bytes) { return scratch_.reserve(bytes); }
  void add_density(const kernel::View& cells, const Box& box, DensityMap& map);

  /// These two return at once, so that several devices can count side by side. Unless `part_slices` is 0, each so many
  /// have sums of their own.
  void start_totals(const kernel::View& cells, const Box& box, bool with_checksum, Index part_slices,
                    bool bits_as_words);
  void start_histogram(const kernel::View& cells, const Box& box, const Problem& problem, bool with_bonds);
  /// Each adds what was started to `sums`: a Totals, or a HistogramTask's sums, for each replica of the box.
  void finish_totals(std::span<std::uint64_t> sums);
  void finish_histogram(std::span<std::uint64_t> sums);

 private:
  std::byte* zeroed_sums(std::size_t bytes);
  void copy(const kernel::CopyTask& task);
  void download(void* to, std::size_t bytes);

  Device& device_;
  Stream& stream_;
  kernels::TaskRunner& tasks_;
  kernels::CopyBatch single_copy_;
  /// What that is filled from, which the device may read late.
  kernel::CopyTask single_task_{};
  Scratch scratch_{device_};
  std::size_t sum_bytes_ = 0;
};

}  // namespace halocell::engine
