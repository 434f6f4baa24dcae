// Puts cells into a store on a device, and gets cells, sums and pictures out of it.
#pragma once

#include "kernels/task_runner.hpp"
#include "plan/density.hpp"
#include "plan/problem.hpp"
#include "plan/tile.hpp"

namespace halocell {

/// The host waits for each call, unless it says otherwise.
class CellAccess {
 public:
  CellAccess(Device& device, Stream& stream, TaskRunner& tasks);

  CopyBatch upload(const std::vector<skeleton::CopyTask>& copies);

  void seed(const skeleton::View& cells, const Box& box, const Soup& soup);
  /// `box` is a part of the tile.
  void write(const skeleton::View& cells, const Box& box, const Tile& tile);
  Tile read(const skeleton::View& cells, const Box& box);
  void add_density(const skeleton::View& cells, const Box& box, DensityMap& map);

  /// In two steps, so that several devices can count at once.
  void start_tally(const skeleton::View& cells, const Box& box, bool with_checksum);
  skeleton::Totals finish_tally();

 private:
  /// Device memory that is good until the next call.
  std::byte* scratch(std::size_t bytes);
  void copy(const skeleton::CopyTask& task);
  void download(void* to, std::size_t bytes);

  Device& device_;
  Stream& stream_;
  TaskRunner& tasks_;
  CopyBatch single_copy_;
  Buffer scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace halocell
