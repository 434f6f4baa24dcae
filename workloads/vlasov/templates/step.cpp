// The kernels that push particles and deposit them, apart or fused.
#include "workloads/vlasov/templates/windows.hpp"

namespace halocell::kernel::vlasov {

enum Work { kPush = 1, kDeposit = 2, kBoth = 3 };

#ifdef __CUDACC_RTC__
HALOCELL_INLINE Motion pushed(const Motion& start, double l, const double* table, const Grid& grid) {
  const Midway midway = begin_step(start, l, interpolated(table, place_of(start.r, grid), 0), grid.dt);
  const Place place = place_of(midway.motion.r, grid);
  return end_step(midway, l, interpolated(table, place, 0), interpolated(table, place, 1),
                  interpolated(table, place, 2), grid.dt);
}

/// A thread asks for its next particle before it works on the present one. Particles pass the caches by, which leaves
/// those to the table.
template <int What, class Sums>
HALOCELL_INLINE SpanFinder sweep(const StepTask& task, const Chunk& chunk, Sums& sums) {
  struct Particle {
    double r, w, l, n;
  };
  const Particles& all = task.particles;
  const Grid& grid = task.grid;
  const auto fetch = [&](i64 at) {
    return Particle{__ldcs(all.r + at), __ldcs(all.w + at), __ldcs(all.l + at),
                    What & kDeposit ? __ldcs(all.n + at) : 0};
  };
  SpanFinder span;
  Particle next{};
  if (member() < chunk.count) next = fetch(chunk.first + member());
  HALOCELL_ROLLED
  for (int i = member(); i < chunk.count; i += kTeamSize) {
    const Particle particle = next;
    if (i + kTeamSize < chunk.count) next = fetch(chunk.first + i + kTeamSize);
    if (has_left(particle.r, grid)) continue;
    Motion motion = motion_of(particle.r, particle.w, particle.l);
    if constexpr (What & kPush) {
      motion = pushed(motion, particle.l, task.table, grid);
      __stcs(all.r + chunk.first + i, motion.r);
      __stcs(all.w + chunk.first + i, motion.w);
    }
    if (!(What & kDeposit) || has_left(motion.r, grid)) continue;
    const Place place = place_of(motion.r, grid);
    const Load load = load_of(motion, particle.n, grid);
    span.note(place.cell);
    if (is_light(load, grid)) {
      sums.add(place.cell, deposit_of<true>(load, place.fraction));
    } else {
      deposit_heavy(load, place, grid.cells, task.sums);
    }
  }
  return span;
}
#else
/// Few enough to stay in the first-level cache from one loop to the next.
constexpr int kBatch = 128;

/// The first so many of a, g and h. Not every compiler vectorises a loop that reads a table, so that one is kept small.
template <int Coefficients>
HALOCELL_INLINE void look_up(const double* table, const Grid& grid, const double* r, int count,
                             double (&to)[3][kBatch]) {
  int cells[kBatch];
  double fractions[kBatch];
  for (int i = 0; i < count; ++i) {
    const Place place = place_of(r[i], grid);
    cells[i] = place.cell;
    fractions[i] = place.fraction;
  }
  for (int i = 0; i < count; ++i) {
    HALOCELL_UNROLL
    for (int which = 0; which < Coefficients; ++which)
      to[which][i] = interpolated(table, {cells[i], fractions[i]}, which);
  }
}

HALOCELL_INLINE void push_batch(double* r, double* w, const double* l, int count, const double* table, Grid grid) {
  double found[3][kBatch];
  double mid_r[kBatch], mid_w[kBatch], across[kBatch], flight[kBatch];
  look_up<1>(table, grid, r, count, found);
  for (int i = 0; i < count; ++i) {
    const Midway midway = begin_step(motion_of(r[i], w[i], l[i]), l[i], found[0][i], grid.dt);
    mid_r[i] = midway.motion.r;
    mid_w[i] = midway.motion.w;
    across[i] = midway.motion.across;
    flight[i] = midway.flight;
  }
  look_up<3>(table, grid, mid_r, count, found);
  for (int i = 0; i < count; ++i) {
    const Midway midway{{mid_r[i], mid_w[i], across[i]}, flight[i]};
    const Motion end = end_step(midway, l[i], found[0][i], found[1][i], found[2][i], grid.dt);
    mid_r[i] = end.r;
    mid_w[i] = end.w;
  }
  HALOCELL_INDEPENDENT
  for (int i = 0; i < count; ++i) {
    if (has_left(r[i], grid)) continue;
    r[i] = mid_r[i];
    w[i] = mid_w[i];
  }
}

/// The roots and quotients are taken in a loop of their own, which can be vectorised.
template <class Sums>
HALOCELL_INLINE void deposit_batch(const StepTask& task, i64 first, int count, Sums& sums, SpanFinder& span) {
  const Grid grid = task.grid;
  const Particles& all = task.particles;
  const double *r = all.r + first, *w = all.w + first, *l = all.l + first, *n = all.n + first;
  int cells[kBatch];
  double energies[kBatch];
  u64 parts[2 * kSumsPerNode][kBatch];
  HALOCELL_INDEPENDENT
  for (int i = 0; i < count; ++i) {
    const Place place = place_of(r[i], grid);
    const Load load = load_of(motion_of(r[i], w[i], l[i]), n[i], grid);
    const Deposit deposit = deposit_of<true>(load, place.fraction);
    cells[i] = place.cell;
    energies[i] = load.energy;
    HALOCELL_UNROLL
    for (int part = 0; part < 2 * kSumsPerNode; ++part) parts[part][i] = deposit.parts[part];
  }
  for (int i = 0; i < count; ++i) {
    if (has_left(r[i], grid)) continue;
    span.note(cells[i]);
    if (is_light({energies[i]}, grid)) {
      sums.add(cells[i], {{parts[0][i], parts[1][i], parts[2][i], parts[3][i], parts[4][i], parts[5][i]}});
    } else {
      deposit_heavy(load_of(motion_of(r[i], w[i], l[i]), n[i], grid), place_of(r[i], grid), grid.cells, task.sums);
    }
  }
}

template <int What, class Sums>
HALOCELL_INLINE SpanFinder sweep(const StepTask& task, const Chunk& chunk, Sums& sums) {
  const Particles& all = task.particles;
  const i64 end = chunk.first + chunk.count;
  SpanFinder span;
  for (i64 first = chunk.first; first < end; first += kBatch) {
    const int count = static_cast<int>(least(kBatch, end - first));
    if (What & kPush) push_batch(all.r + first, all.w + first, all.l + first, count, task.table, task.grid);
    if (What & kDeposit) deposit_batch(task, first, count, sums, span);
  }
  return span;
}
#endif

template <int What>
HALOCELL_INLINE void sweep_directly(const StepTask& task, i64 chunk) {
  if (task.status->ending != kGoesOn) return;
  DeviceSums sums{task.sums};
  sweep<What>(task, chunk_of(task.particles, chunk), sums);
}

template <int What>
HALOCELL_INLINE void sweep_into_window(const StepTask& task, i64 chunk) {
  if (task.status->ending != kGoesOn) return;
  HALOCELL_TEAM_MEMORY Window::Memory memory;
  Span* span = task.particles.spans + chunk;
  Window window(memory, nodes_around(*span, task.grid), task.sums);
  const SpanFinder found = sweep<What>(task, chunk_of(task.particles, chunk), window);
  window.flush();
  found.store(span);
}

HALOCELL_TEAM_ENTRY(push, StepTask) { sweep_directly<kPush>(task, team); }

// Teams that run together take chunks that lie far apart, or sorted particles would have them all wait for one node.
HALOCELL_TEAM_ENTRY(deposit_directly, StepTask) {
  constexpr i64 kPrime = 2654435761;
  sweep_directly<kDeposit>(task, team * kPrime % task.particles.chunks);
}

HALOCELL_TEAM_ENTRY(deposit_in_windows, StepTask) { sweep_into_window<kDeposit>(task, team); }

HALOCELL_TEAM_ENTRY(push_and_deposit, StepTask) { sweep_into_window<kBoth>(task, team); }

}  // namespace halocell::kernel::vlasov
