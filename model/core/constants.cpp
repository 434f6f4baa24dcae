#include "model/core/constants.hpp"

#include <array>

namespace halocell::model {
namespace {

#define FITTED(name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::kFitted, gpu, cpu }
#define OPTIONAL(origin, name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::origin, gpu, cpu, true }
#define TIMED(name, gpu, cpu) \
  ConstantName { #name, &Constants::name, ConstantName::kTimed, gpu, cpu }

constexpr std::array kNames{
    FITTED(gates_per_second, 1.27e11, 7.5e10),
    FITTED(shift_gates, 2, 4),
    FITTED(narrow_gates, 0.5, 0),
    FITTED(load_gates, 10, 9),
    OPTIONAL(kFitted, dealing_gates, 0, 4),
    FITTED(edge_gates, 3, 1),
    FITTED(finish_blocks, 0.1, 0),
    FITTED(loaded_finish_blocks, 0.4, 0),
    FITTED(lone_warp_factor, 0.8, 0),
    FITTED(gate_latency_seconds, 1.7e-9, 0),
    FITTED(generation_seconds, 1e-9, 2e-10),
    FITTED(row_seconds, 3e-9, 5e-9),
    FITTED(tile_seconds, 0, 3e-7),
    FITTED(crowding, 0, 0.4),
    FITTED(crowding_power, 0, 3),
    FITTED(thread_crowding, 0, 1.3),
    FITTED(sharpness, 5, 1.1),
    FITTED(latency_sharpness, 12, 0),

    OPTIONAL(kFitted, stream_gate_factor, 0.9, 1),
    OPTIONAL(kFitted, step_gates, 7, 15),
    OPTIONAL(kFitted, access_gates, 3, 3),
    OPTIONAL(kFitted, draw_gates, 62, 200),
    OPTIONAL(kFitted, look_up_gates, 4.4, 30),
    OPTIONAL(kFitted, long_code_share, 0.12, 0),
    OPTIONAL(kFitted, piece_gates, 70, 0),
    OPTIONAL(kFitted, stream_finish_blocks, 0.7, 0),
    OPTIONAL(kFitted, step_latency_seconds, 2e-7, 0),
    OPTIONAL(kFitted, stream_traffic_factor, 1.3, 1),

    FITTED(core_cache_bytes, 0, 1.8e6),
    FITTED(cache_bytes, 3.4e7, 2.5e7),
    FITTED(cache_steepness, 5, 2.5),
    FITTED(cache_bytes_per_second, 7e12, 4e10),
    FITTED(memory_bytes_per_second, 2.7e12, 1e11),
    FITTED(processor_bytes_per_second, 1e11, 8e9),
    FITTED(miss_seconds, 3e-7, 1e-8),
    FITTED(eviction_share, 0, 0.1),

    FITTED(copy_seconds, 2e-6, 2e-7),
    FITTED(whole_run_seconds, 4e-9, 5e-11),
    FITTED(partial_run_seconds, 3e-9, 5e-9),
    OPTIONAL(kFitted, partial_word_seconds, 1e-9, 3e-9),
    FITTED(partial_copy_seconds, 1.3e-6, 0),
    FITTED(partial_miss_seconds, 4e-11, 1e-9),
    FITTED(scattered_run_seconds, 1.2e-9, 5e-9),
    FITTED(scattered_row_seconds, 7e-11, 8e-9),

    FITTED(launch_seconds, 1.6e-6, 3e-6),
    FITTED(submit_seconds, 1.2e-6, 0),
    FITTED(exchange_seconds, 1.5e-6, 1e-6),
    FITTED(drain_seconds, 1.5e-5, 0),
    FITTED(host_launch_seconds, 3.6e-6, 0),
    FITTED(host_graph_seconds, 1.5e-6, 0),
    FITTED(host_round_seconds, 2.6e-6, 5e-7),
    FITTED(host_exchange_seconds, 8e-7, 0),
    OPTIONAL(kFitted, joint_seconds, 3e-6, 0),
    OPTIONAL(kTimed, joint_block_seconds, 1.3e-6, 0),
    OPTIONAL(kTimed, joint_copy_seconds, 1e-6, 0),
    OPTIONAL(kFitted, dispatch_seconds, 11e-6, 0),
    TIMED(staging_seconds, 8e-6, 0),
    TIMED(staging_bytes_per_second, 5.2e10, 0),

    TIMED(start_seconds, 0.2, 0.003),
    TIMED(mpi_start_seconds, 0.3, 0.3),
    TIMED(nccl_start_seconds, 1.5, 0),
    TIMED(compile_seconds, 0.6, 0.8),
    TIMED(setup_seconds, 0.002, 0.001),
    TIMED(setup_cells_per_second, 6.7e9, 1.5e9),
    TIMED(count_seconds, 2.8e-5, 1e-6),
    TIMED(count_cells_per_second, 5e10, 1e10),
    TIMED(array_cells_per_second, 5e8, 5e8),
    TIMED(pattern_cells_per_second, 2e8, 2e8),
    TIMED(pattern_bytes_per_second, 3e7, 3e7),
    TIMED(picture_pixels_per_second, 1e7, 1e7),
    TIMED(checkpoint_seconds, 0.05, 0.05),
    TIMED(checkpoint_bytes_per_second, 3e8, 3e8),
    TIMED(storage_bytes_per_second, 2e9, 2e9),
};

}  // namespace

std::span<const ConstantName> constant_names() { return kNames; }

Constants nominal_constants(DeviceKind kind) {
  Constants constants;
  for (const ConstantName& constant : kNames) constants.*constant.member = constant.nominal(kind);
  return constants;
}

}  // namespace halocell::model
