// The entry points of a compiled CPU kernel.
#include "generated.hpp"
#include "kernels/bit_sliced/templates/host_tile.hpp"

namespace halocell::kernel {

using Vector = u32 __attribute__((vector_size(kVectorBytes)));
using Tile = HostTile<Rule, Vector, kInterleave, kRows>;

extern "C" u64 scratch_bytes(i64 words, int generations) { return Tile::scratch_bytes(words, generations); }

extern "C" void advance_tile(const TileArguments* arguments) { Tile(*arguments).run(); }

}  // namespace halocell::kernel
