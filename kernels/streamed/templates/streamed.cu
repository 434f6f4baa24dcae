// The streamed template for GPUs. Each thread takes a few words down a band, with what the program remembers
// in registers. It shares nothing with other threads, unless it fuses generations.
#include "generated.hpp"
#include "kernels/streamed/templates/gpu_cursor.hpp"

namespace halocell::kernel {

HALOCELL_INLINE void advance(const StreamGrid& grid, const StreamSweep sweep) {
  constexpr int kStepsAhead = 3;
  const i64 pieces = sweep.columns * sweep.layers * sweep.bands;
  const int lane = threadIdx.x % 32 - (kSharesLanes ? 1 : 0);
  const i64 first = (i64{blockIdx.x} * (kThreads / 32) + threadIdx.x / 32) * kKeptLanes;
  const i64 index = first + lane;
  if ((kSharesLanes ? first : index) >= pieces) return;
  const u64 generation = Rule::kRandom ? *sweep.generation : 0;
  if (Rule::kRandom && index == 0) *sweep.next_generation = generation + 1;

  StreamPiece<Rule> piece(grid, sweep, kSharesLanes ? greatest(least(index, pieces - 1), 0) : index);
  // Lanes that share must take as many steps. So the last band overlaps the one before, and stores the same cells
  // there.
  if constexpr (kSharesLanes) piece.first_step = piece.end_step - sweep.band_rows;
  Cursor<Rule> at(grid, sweep, generation, piece.column * Rule::kWords, piece.layer, piece.first_step - Rule::kLead,
                  piece.first_slice);
  if (kSharesLanes && (lane < 0 || lane >= kKeptLanes || index >= pieces)) at.rows_left = 0;
  u32 memory[Rule::kMemories + 1] = {};
  u32 results[Rule::kRows * Rule::kWords * Rule::kPlanes];
#pragma unroll 1
  for (at.steps_to_first_result = Rule::kLead; at.steps_to_first_result > 0; --at.steps_to_first_result, at.move_on()) {
    Rule::step(at, memory, results);
  }
  at.steps_to_first_result = 0;
#pragma unroll 1
  for (int steps = kSharesLanes ? sweep.band_rows : static_cast<int>(piece.end_step - piece.first_step); steps > 0;
       --steps, at.move_on()) {
    at.is_last_step = steps == 1;
    if (kSharesLanes && steps > kStepsAhead) at.ask_ahead(kStepsAhead);
    Rule::step(at, memory, results);
    at.store(results);
  }
}

}  // namespace halocell::kernel

extern "C" __global__ void __launch_bounds__(halocell::kernel::kThreads, halocell::kernel::kResidentBlocks)
    advance(const __grid_constant__ halocell::kernel::StreamPass pass) {
  halocell::kernel::advance(pass.grid, pass.sweeps[blockIdx.y]);
}
