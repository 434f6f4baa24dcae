// The streamed template for CPUs. A tile is some vectors wide, and goes down its band a whole row at a time.
#include "generated.hpp"

namespace halocell::kernel {

using Vector = u32 __attribute__((vector_size(kVectorBytes)));

extern "C" u64 scratch_bytes(i64 words, int /*generations*/) {
  return sizeof(Vector) * (words / kLanes<Vector> + 1) * (Rule::kMemories + 1);
}

extern "C" void advance_tile(const StreamTile* tile) {
  const StreamGrid grid = *tile->grid;
  const StreamSweep sweep = *tile->sweep;
  const u64 generation = Rule::kRandom ? *sweep.generation : 0;
  if (Rule::kRandom && tile->index == 0) *sweep.next_generation = generation + 1;

  const StreamPiece<Rule> piece(grid, sweep, tile->index);
  const i64 vectors = (sweep.extent.x + kLanes<Vector> - 1) / kLanes<Vector>;
  const i64 first = vectors * piece.column / sweep.columns;
  const i64 count = vectors * (piece.column + 1) / sweep.columns - first;
  auto* memories = static_cast<Vector*>(tile->scratch);
  __builtin_memset(memories, 0, sizeof(Vector) * count * Rule::kMemories);
  Vector results[Rule::kRows * Rule::kPlanes];
  for (i64 step = piece.first_step - Rule::kLead; step < piece.end_step; ++step) {
    for (i64 v = 0; v < count; ++v) {
      Cursor<Rule, Vector> at(grid, sweep, generation, (first + v) * kLanes<Vector>, piece.layer, step,
                              piece.first_slice);
      Vector* memory = memories + v * Rule::kMemories;
      if (Rule::kLead > 0 && step < piece.first_step) {
        at.steps_to_first_result = static_cast<int>(piece.first_step - step);
        Rule::step(at, memory, results);
      } else {
        Rule::step(at, memory, results);
        at.store(results);
      }
    }
    if (tile->heartbeat != nullptr && step % 16 == 0) tile->heartbeat(tile->context);
  }
}

}  // namespace halocell::kernel
