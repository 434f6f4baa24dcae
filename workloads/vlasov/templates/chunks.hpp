// A team's chunk of particles, and the span of cells that they are in.
#pragma once

#include "workloads/vlasov/templates/scheme.hpp"

namespace halocell::kernel::vlasov {

struct Chunk {
  i64 first;
  int count;
};

HALOCELL_INLINE Chunk chunk_of(const Particles& particles, i64 number) {
  const i64 first = number * particles.chunk_size;
  return {first, static_cast<int>(least(particles.chunk_size, particles.count - first))};
}

/// Calls `visit` with the place of each of this member's particles in a chunk.
template <class Visit>
HALOCELL_INLINE void for_own_particles(const Particles& particles, i64 number, const Visit& visit) {
  const Chunk chunk = chunk_of(particles, number);
#ifdef __CUDACC_RTC__
#pragma unroll 4
#endif
  for (int i = member(); i < chunk.count; i += kTeamSize) visit(chunk.first + i);
}

/// Each member notes its own particles' cells.
class SpanFinder {
 public:
  HALOCELL_INLINE void note(int cell) {
    span_.low = cell < span_.low ? cell : span_.low;
    span_.high = cell > span_.high ? cell : span_.high;
  }

  /// All members call it.
  HALOCELL_INLINE void store(Span* to) const {
    HALOCELL_TEAM_MEMORY int lowest[2];
    if (member() == 0) lowest[0] = lowest[1] = kFar;
    meet();
    lower_within_team(&lowest[0], span_.low);
    lower_within_team(&lowest[1], -span_.high);
    meet();
    if (member() == 0) *to = {lowest[0], -lowest[1]};
  }

 private:
  static constexpr int kFar = 1 << 29;
  Span span_{kFar, -kFar};
};

}  // namespace halocell::kernel::vlasov
