// The table of speeds: well-known workloads, each run as `halocell run` would and held against the device's ceilings.
#pragma once

#include "kernels/utility/peaks.hpp"
#include "simulation/run.hpp"

namespace halocell::measure {

struct BenchmarkRequest {
  simulation::DeviceRequest devices;
  TunedConfigs tuned_configs;
  /// The names of the rows to run. Empty for all.
  std::vector<std::string> rows;
  /// Where WireWorld.rule and the like may be.
  std::vector<std::filesystem::path> rule_folders;
  /// Each side of a 2D grid is divided by this power of 2. By default 1 on a GPU and 16 on a CPU.
  std::optional<Index> shrink;
  /// Also measure what each technique is worth.
  bool techniques = false;
};

struct BenchmarkRow {
  std::string name;
  /// The middle one of three runs.
  Record record;
  /// In cells a second, if only its circuit's gates counted, and if only its bytes did.
  std::optional<double> logic_bound;
  double memory_bound = 0;

  double bound() const { return std::min(logic_bound.value_or(memory_bound), memory_bound); }
};

struct SparseRow {
  std::string name;
  /// The middle one of three runs that skip, and the stepping time of one of three that do not.
  Record record;
  std::optional<double> unskipped_seconds = {};
};

struct Technique {
  std::string name;
  std::string workload;
  /// In cells a second.
  double with = 0;
  double without = 0;
};

struct Benchmark {
  DeviceDescription device;
  kernels::Peaks peaks;
  /// These compute every cell.
  std::vector<BenchmarkRow> rows;
  std::vector<SparseRow> sparse_rows;
  std::vector<Technique> techniques;
};

/// On one device of this process. Throws Failure if a row's runs differ in their cells, or if its kernel differs from
/// the reference device on a small grid.
Benchmark run_benchmark(const BenchmarkRequest& request, Reporter& reporter);

}  // namespace halocell::measure
