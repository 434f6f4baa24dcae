// The streamed template for CPUs. A tile is some vectors wide, and goes down its bands a whole row at a time.
#include "kernels/streamed/templates/host_cursor.hpp"

namespace halocell::kernel {

/// For a tile that is so many words wide in all its parts together.
constexpr i64 most_vectors(i64 words) { return words / kLanes<Vector> + 1; }

extern "C" u64 scratch_bytes(i64 words, int /*generations*/) {
  return sizeof(Vector) * most_vectors(words) * (Rule::kMemories + 1) +
         sizeof(u32) * DrawnBits::scratch_words(most_vectors(words) * kPartWords);
}

extern "C" void advance_tile(const StreamTile* tile) {
  const StreamGrid grid = *tile->grid;
  const StreamSweep sweep = *tile->sweep;
  const u64 generation = Rule::kRandom ? *sweep.generation : 0;
  if (Rule::kRandom && tile->index == 0) *sweep.next_generation = generation + 1;

  const TilePieces pieces(grid, sweep, tile->index);
  const TileMasks masks(grid, pieces);
  const i64 vectors = pieces.words / kPartWords;
  auto* memories = static_cast<Vector*>(tile->scratch);
  __builtin_memset(memories, 0, sizeof(Vector) * vectors * Rule::kMemories);
  const DrawnBits bits(reinterpret_cast<u32*>(memories + vectors * Rule::kMemories), pieces.words,
                       Rule::kLead + pieces.steps);
  if constexpr (kChances > 0) {
    HALOCELL_UNROLL
    for (int i = 0; i < kParts; ++i) {
      const TilePieces::Part& part = pieces.parts[i];
      Triple first = part.cell;
      (TilePieces::kAlongZ ? first.z : first.y) -= Rule::kLead;
      if (part.rows_left > 0) bits.draw(*tile, i, part.replica, first, generation);
    }
  }
  Vector results[Rule::kRows * Rule::kPlanes];
  for (i64 step = -Rule::kLead; step < pieces.steps; ++step) {
    const StepOrigins origins(grid, sweep, pieces, step);
    const auto take_step = [&](i64 v, int steps_to_first_result) HALOCELL_INLINE_LAMBDA {
      i64 word = v * kPartWords;
      // A compiler that sees it count keeps a pointer for each row that is read, and moves them all on in memory.
      if constexpr (!kHoldsRows && Rule::kDimensions > 1) asm("" : "+r"(word));
      const HostCursor at{grid, sweep, pieces, masks, bits, origins, word, step, steps_to_first_result};
      Rule::step(at, memories + v * Rule::kMemories, results);
      return at;
    };
    if (Rule::kLead > 0 && step < 0) {
      for (i64 v = 0; v < vectors; ++v) take_step(v, static_cast<int>(-step));
    } else {
      for (i64 v = 0; v < vectors; ++v) take_step(v, 0).store(results);
    }
    if (tile->heartbeat != nullptr && step % 16 == 15) tile->heartbeat(tile->context);
  }
}

}  // namespace halocell::kernel
