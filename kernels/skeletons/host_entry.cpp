// The entry points of a compiled CPU kernel.
#include "generated.hpp"
#include "kernels/skeletons/host_tile.hpp"

namespace halocell::skeleton {

using Vector = u32 __attribute__((vector_size(kVectorBytes)));
using Tile = HostTile<Rule, Vector, kInterleave, kRows>;

extern "C" u64 scratch_bytes(i64 words, int generations) { return Tile::scratch_bytes(words, generations); }

extern "C" void advance_tile(const TileArguments* arguments) { Tile(*arguments).run(); }

}  // namespace halocell::skeleton
