// The entry points of a compiled CPU kernel.
#include "generated.hpp"
#include "kernels/bit_sliced/templates/host_tile.hpp"
#include "kernels/bit_sliced/templates/microtile.hpp"

namespace halocell::kernel {

using Vector = u32 __attribute__((vector_size(kVectorBytes)));
using Tile = HostTile<Rule, Vector, kInterleave, kRows, kUnreadWords>;

extern "C" u64 scratch_bytes(i64 words, int generations) { return Tile::scratch_bytes(words, generations); }

extern "C" void advance_tile(const TileArguments* arguments) { Tile(*arguments).run(); }

extern "C" void advance_microtiles(const MicrotileStep* step) {
  MicrotileRule<Rule, Vector, kInterleave>::advance(*step);
}

}  // namespace halocell::kernel
