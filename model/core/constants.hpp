// The constants of a device and its host that the model's equations take. docs/model-equations.md defines each.
#pragma once

#include <span>
#include <string_view>

#include "base/device_description.hpp"

namespace halocell::model {

/// A processor is a multiprocessor or a core, and a gate works on one 32-bit word.
struct Constants {
  double gates_per_second = 0;
  double shift_gates = 0;
  double narrow_gates = 0;
  double load_gates = 0;
  double dealing_gates = 0;
  double edge_gates = 0;
  double finish_blocks = 0;
  double loaded_finish_blocks = 0;
  double lone_warp_factor = 0;
  double gate_latency_seconds = 0;
  double generation_seconds = 0;
  double row_seconds = 0;
  double tile_seconds = 0;
  double crowding = 0;
  double crowding_power = 0;
  double thread_crowding = 0;
  double sharpness = 0;
  double latency_sharpness = 0;

  double stream_gate_factor = 0;
  double step_gates = 0;
  double access_gates = 0;
  double draw_gates = 0;
  double look_up_gates = 0;
  double long_code_share = 0;
  double piece_gates = 0;
  double stream_finish_blocks = 0;
  double step_latency_seconds = 0;
  double stream_traffic_factor = 0;

  double core_cache_bytes = 0;
  double cache_bytes = 0;
  double cache_steepness = 0;
  double cache_bytes_per_second = 0;
  double memory_bytes_per_second = 0;
  double processor_bytes_per_second = 0;
  double miss_seconds = 0;
  double eviction_share = 0;

  double copy_seconds = 0;
  double whole_run_seconds = 0;
  double partial_run_seconds = 0;
  double partial_word_seconds = 0;
  double partial_copy_seconds = 0;
  double partial_miss_seconds = 0;
  double scattered_run_seconds = 0;
  double scattered_row_seconds = 0;

  double launch_seconds = 0;
  double submit_seconds = 0;
  double exchange_seconds = 0;

  double drain_seconds = 0;
  double host_launch_seconds = 0;
  double host_graph_seconds = 0;
  double host_round_seconds = 0;
  double host_exchange_seconds = 0;
  double joint_seconds = 0;
  double joint_block_seconds = 0;
  double joint_copy_seconds = 0;
  double dispatch_seconds = 0;
  double staging_seconds = 0;
  double staging_bytes_per_second = 0;

  double start_seconds = 0;
  double mpi_start_seconds = 0;
  double nccl_start_seconds = 0;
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
};

/// Ties a constant to its name in profiles and on the command line.
struct ConstantName {
  enum Origin { kFitted, kTimed };

  std::string_view name;
  double Constants::*member;
  /// Fitted to all the calibration runs together, or else timed by a benchmark of its own or left as it is.
  Origin origin;
  /// Where a fit starts, and what stands in for a measurement. 0 where that kind of device has no such term.
  double nominal_gpu;
  double nominal_cpu;
  /// A profile may lack it, and then has the nominal value.
  bool optional = false;

  double nominal(DeviceKind kind) const { return kind == DeviceKind::kCuda ? nominal_gpu : nominal_cpu; }
};

std::span<const ConstantName> constant_names();

/// Those of an H100, or of a server core with AVX-512.
Constants nominal_constants(DeviceKind kind);

}  // namespace halocell::model
