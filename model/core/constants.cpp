#include "model/core/constants.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace halocell::model {
namespace {

#define CONSTANT(origin, name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::origin, ConstantName::origin, gpu, cpu }
/// A host's runs are too noisy to take their differences.
#define SOLVED_ON_GPU(name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::kSolved, ConstantName::kFitted, gpu, cpu }
#define TIMED_ON_GPU(name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::kTimed, ConstantName::kFitted, gpu, cpu }

constexpr std::array kNames{
    TIMED_ON_GPU(gates_per_second, 1.27e11, 7.5e10),
    // A GPU shifts in its logic units, so there this stays as it is.
    TIMED_ON_GPU(shift_gates, 2, 4),
    CONSTANT(kFitted, dealing_gates, 0, 4),
    CONSTANT(kSolved, edge_gates, 3, 0),
    SOLVED_ON_GPU(stream_gate_factor, 0.9, 1),
    SOLVED_ON_GPU(access_gates, 3, 3),
    CONSTANT(kSolved, draw_gates, 62, 200),
    CONSTANT(kSolved, look_up_gates, 4.4, 30),
    CONSTANT(kSolved, stream_traffic_factor, 1.3, 0),
    CONSTANT(kSolved, barrier_seconds, 1e-7, 0),

    CONSTANT(kFitted, load_gates, 10, 9),
    CONSTANT(kFitted, finish_blocks, 0.1, 0),
    CONSTANT(kFitted, loaded_finish_blocks, 0.4, 0),
    CONSTANT(kFitted, lone_warp_factor, 0.8, 0),
    CONSTANT(kFitted, gate_latency_seconds, 1.7e-9, 0),
    CONSTANT(kFitted, row_seconds, 3e-9, 5e-9),
    CONSTANT(kFitted, tile_seconds, 0, 3e-7),
    CONSTANT(kFitted, thread_crowding, 0, 1.3),
    CONSTANT(kFitted, sharpness, 5, 1.1),
    CONSTANT(kFitted, miss_seconds, 3e-7, 0),
    CONSTANT(kFitted, eviction_share, 0, 0.1),
    CONSTANT(kFitted, step_gates, 7, 15),
    CONSTANT(kFitted, piece_gates, 70, 0),
    CONSTANT(kFitted, stream_finish_blocks, 0.7, 0),
    CONSTANT(kFitted, step_latency_seconds, 2e-7, 0),

    CONSTANT(kTimed, copy_seconds, 2e-6, 2e-7),
    CONSTANT(kTimed, partial_copy_seconds, 1.3e-6, 0),
    CONSTANT(kTimed, whole_run_seconds, 4e-9, 5e-11),
    CONSTANT(kTimed, partial_run_seconds, 7e-9, 1e-8),
    CONSTANT(kTimed, scattered_run_seconds, 1.2e-9, 0),
    CONSTANT(kTimed, scattered_row_seconds, 7e-11, 8e-9),

    CONSTANT(kTimed, launch_seconds, 1.6e-6, 3e-6),
    CONSTANT(kTimed, submit_seconds, 1.2e-6, 0),
    CONSTANT(kTimed, drain_seconds, 1.5e-5, 0),
    CONSTANT(kTimed, host_launch_seconds, 3.6e-6, 0),
    CONSTANT(kTimed, host_graph_seconds, 1.5e-6, 0),
    CONSTANT(kTimed, host_round_seconds, 2.6e-6, 0),

    CONSTANT(kOverhead, start_seconds, 0.2, 0.003),
    CONSTANT(kOverhead, gpu_start_seconds, 0.15, 0),
    CONSTANT(kOverhead, slice_start_seconds, 0.01, 0),
    CONSTANT(kOverhead, mpi_start_seconds, 0.3, 0.3),
    CONSTANT(kOverhead, nccl_start_seconds, 1.5, 0),
    CONSTANT(kOverhead, rank_start_seconds, 0.001, 0.001),
    CONSTANT(kOverhead, compile_seconds, 0.6, 0.8),
    CONSTANT(kOverhead, setup_seconds, 0.002, 0.001),
    CONSTANT(kOverhead, setup_cells_per_second, 6.7e9, 1.5e9),
    CONSTANT(kOverhead, count_seconds, 2.8e-5, 1e-6),
    CONSTANT(kOverhead, count_cells_per_second, 5e10, 1e10),
    CONSTANT(kOverhead, array_cells_per_second, 5e8, 5e8),
    CONSTANT(kOverhead, pattern_cells_per_second, 2e8, 2e8),
    CONSTANT(kOverhead, pattern_bytes_per_second, 3e7, 3e7),
    CONSTANT(kOverhead, picture_pixels_per_second, 1e7, 1e7),
    CONSTANT(kOverhead, checkpoint_seconds, 0.05, 0.05),
    CONSTANT(kOverhead, checkpoint_bytes_per_second, 3e8, 3e8),
    CONSTANT(kOverhead, storage_bytes_per_second, 2e9, 2e9),
};
#undef CONSTANT
#undef SOLVED_ON_GPU
#undef TIMED_ON_GPU

double blended(const Bandwidth& figures, double miss) {
  return 1 / (miss / figures.memory_bytes_per_second + (1 - miss) / figures.cache_bytes_per_second);
}

}  // namespace

double Constants::miss_share(double working_bytes) const {
  const double quickest = 1 / bandwidth.entries.front().y;
  const double slowest = 1 / memory_bytes_per_second();
  if (slowest == quickest) return 1;
  return std::clamp((1 / bandwidth.within(working_bytes) - quickest) / (slowest - quickest), 0.0, 1.0);
}

Bandwidth Constants::bandwidth_figures() const {
  Curve sizes;
  for (const Curve::Entry& entry : bandwidth.entries) {
    if (sizes.entries.empty() || miss_share(entry.x) > sizes.entries.back().x)
      sizes.entries.push_back({miss_share(entry.x), entry.x});
  }
  return {sizes.at(0.5), bandwidth.entries.front().y, memory_bytes_per_second()};
}

void Constants::reshape_bandwidth(const Bandwidth& figures) {
  const double stretch = figures.cache_bytes / bandwidth_figures().cache_bytes;
  Curve reshaped;
  for (const Curve::Entry& entry : bandwidth.entries)
    reshaped.entries.push_back({stretch * entry.x, blended(figures, miss_share(entry.x))});
  bandwidth = reshaped;
}

std::span<const ConstantName> constant_names() { return kNames; }

Curve bandwidth_curve(const Bandwidth& figures, double steepness) {
  Curve curve;
  for (const double size : {0.125, 0.25, 0.5, 0.7, 1.0, 1.4, 2.0, 4.0, 16.0})
    curve.entries.push_back(
        {size * figures.cache_bytes, blended(figures, size < 16 ? 1 - 1 / (1 + std::pow(size, steepness)) : 1)});
  return curve;
}

Constants nominal_constants(DeviceKind kind) {
  const bool gpu = kind == DeviceKind::kCuda;
  Constants constants;
  for (const ConstantName& constant : kNames) constants.*constant.member = constant.nominal(kind);
  constants.bandwidth = gpu ? bandwidth_curve({3.4e7, 7e12, 2.7e12}, 5) : bandwidth_curve({2.5e7, 6e11, 1e11}, 2.5);
  constants.processor_bandwidth = gpu ? Curve{{{1, 1e11}}} : Curve{{{5e5, 2e11}, {4e6, 4e10}, {1e7, 3e10}, {1e8, 7e9}}};
  constants.crowding = {{{1, 1}}};
  return constants;
}

}  // namespace halocell::model
