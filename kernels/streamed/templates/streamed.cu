// The streamed template for GPUs. Each thread takes a few words down a band, for one generation, with what the
// program remembers in registers. It shares nothing with other threads.
#include "generated.hpp"
#include "kernels/streamed/templates/gpu_cursor.hpp"

namespace halocell::kernel {

HALOCELL_INLINE void advance(const StreamGrid& grid, const StreamSweep sweep) {
  const i64 index = i64{blockIdx.x} * kThreads + threadIdx.x;
  if (index >= sweep.columns * sweep.layers * sweep.bands) return;
  const u64 generation = Rule::kRandom ? *sweep.generation : 0;
  if (Rule::kRandom && index == 0) *sweep.next_generation = generation + 1;

  const StreamPiece<Rule> piece(grid, sweep, index);
  Cursor<Rule> at(grid, sweep, generation, piece.column * Rule::kWords, piece.layer, piece.first_step - Rule::kLead,
                  piece.first_slice);
  u32 memory[Rule::kMemories + 1] = {};
  u32 results[Rule::kRows * Rule::kWords * Rule::kPlanes];
#pragma unroll 1
  for (at.steps_to_first_result = Rule::kLead; at.steps_to_first_result > 0; --at.steps_to_first_result, at.move_on()) {
    Rule::step(at, memory, results);
  }
  at.steps_to_first_result = 0;
#pragma unroll 1
  for (int steps = static_cast<int>(piece.end_step - piece.first_step); steps > 0; --steps, at.move_on()) {
    Rule::step(at, memory, results);
    at.store(results);
  }
}

}  // namespace halocell::kernel

extern "C" __global__ void __launch_bounds__(halocell::kernel::kThreads, halocell::kernel::kResidentBlocks)
    advance(const __grid_constant__ halocell::kernel::StreamPass pass) {
  halocell::kernel::advance(pass.grid, pass.sweeps[blockIdx.y]);
}
