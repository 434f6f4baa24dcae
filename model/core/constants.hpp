// The constants of a device and its host that the model's equations take. docs/model-equations.md defines each.
#pragma once

#include <span>
#include <string_view>

#include "base/device_description.hpp"
#include "model/core/curve.hpp"

namespace halocell::model {

/// A table of bandwidths in three figures. The cache holds half of a working set of its size.
struct Bandwidth {
  double cache_bytes = 0;
  double cache_bytes_per_second = 0;
  double memory_bytes_per_second = 0;
};

/// A processor is a multiprocessor or a core, and a gate works on one 32-bit word.
struct Constants {
  double gates_per_second = 0;
  double shift_gates = 0;
  double dealing_gates = 0;
  double edge_gates = 0;
  double stream_gate_factor = 0;
  double access_gates = 0;
  double draw_gates = 0;
  double look_up_gates = 0;
  double stream_traffic_factor = 0;
  double barrier_seconds = 0;

  double load_gates = 0;
  double finish_blocks = 0;
  double loaded_finish_blocks = 0;
  double lone_warp_factor = 0;
  double gate_latency_seconds = 0;
  double row_seconds = 0;
  double tile_seconds = 0;
  double thread_crowding = 0;
  double sharpness = 0;
  double miss_seconds = 0;
  double eviction_share = 0;
  double step_gates = 0;
  double piece_gates = 0;
  double stream_finish_blocks = 0;
  double step_latency_seconds = 0;

  double copy_seconds = 0;
  double partial_copy_seconds = 0;
  double whole_run_seconds = 0;
  double partial_run_seconds = 0;
  double scattered_run_seconds = 0;
  double scattered_row_seconds = 0;

  double launch_seconds = 0;
  double submit_seconds = 0;
  double drain_seconds = 0;
  double host_launch_seconds = 0;
  double host_graph_seconds = 0;
  double host_round_seconds = 0;

  double start_seconds = 0;
  double gpu_start_seconds = 0;
  double slice_start_seconds = 0;
  double mpi_start_seconds = 0;
  double nccl_start_seconds = 0;
  double rank_start_seconds = 0;
  double compile_seconds = 0;
  double setup_seconds = 0;
  double setup_cells_per_second = 0;
  double count_seconds = 0;
  double count_cells_per_second = 0;
  double array_cells_per_second = 0;
  double pattern_cells_per_second = 0;
  double pattern_bytes_per_second = 0;
  double picture_pixels_per_second = 0;
  double checkpoint_seconds = 0;
  double checkpoint_bytes_per_second = 0;
  double storage_bytes_per_second = 0;

  /// The bytes a second of a copy, by the bytes in use: on all processors together, and on each of a few.
  Curve bandwidth;
  Curve processor_bandwidth;
  /// On a host, by the cores at work: how many times as long each takes as one alone.
  Curve crowding;

  double memory_bytes_per_second() const { return bandwidth.entries.back().y; }
  /// The share of so many bytes in use that comes from memory, and not from a cache.
  double miss_share(double working_bytes) const;
  Bandwidth bandwidth_figures() const;
  /// Stretches the table to these, and keeps its shape.
  void reshape_bandwidth(const Bandwidth& figures);
};

/// Ties a constant to its name in profiles and on the command line.
struct ConstantName {
  /// Timed by a benchmark of its own; solved from a run that it dominates; fitted with others to many runs; or timed,
  /// and no part of the stepping.
  enum Origin { kTimed, kSolved, kFitted, kOverhead };

  std::string_view name;
  double Constants::*member;
  Origin origin_gpu;
  Origin origin_cpu;
  /// Where a calibration starts. 0 where that kind of device has no such term.
  double nominal_gpu;
  double nominal_cpu;

  Origin origin(DeviceKind kind) const { return kind == DeviceKind::kCuda ? origin_gpu : origin_cpu; }
  double nominal(DeviceKind kind) const { return kind == DeviceKind::kCuda ? nominal_gpu : nominal_cpu; }
};

std::span<const ConstantName> constant_names();

/// The steeper it is, the more suddenly a growing working set falls out of the cache.
Curve bandwidth_curve(const Bandwidth& figures, double steepness);

/// Roughly those of an H100, or of a server core with AVX-512.
Constants nominal_constants(DeviceKind kind);

}  // namespace halocell::model
