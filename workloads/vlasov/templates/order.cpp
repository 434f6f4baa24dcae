// The kernels that sort particles by cell, put them back in order, and add them up. The sort is a counting sort. Its
// order within a bin is left to chance, since no sum depends on it.
#include "kernels/common/templates/atomics.hpp"
#include "workloads/vlasov/templates/chunks.hpp"

namespace halocell::kernel::vlasov {

HALOCELL_INLINE int bin_of(const SortTask& task, i64 particle) {
  const double r = task.particles.r[particle];
  return has_left(r, task.grid) ? task.bins - 1 : place_of(r, task.grid).cell >> task.shift;
}

HALOCELL_INLINE void count_chunk(const SortTask& task, i64 chunk, u32* counts) {
  for (int bin = member(); bin < task.bins; bin += kTeamSize) counts[bin] = 0;
  meet();
  for_own_particles(task.particles, chunk, [&](i64 i) { add_within_team(counts + bin_of(task, i), 1); });
  meet();
}

HALOCELL_TEAM_ENTRY(count_bins, SortTask) {
  HALOCELL_TEAM_MEMORY u32 counts[kMaxBins];
  count_chunk(task, team, counts);
  for (int bin = member(); bin < task.bins; bin += kTeamSize) {
    if (counts[bin] != 0) add_among_teams(task.counts + bin, counts[bin]);
  }
}

// For one team. It leaves the counts at 0 for the next sort.
HALOCELL_TEAM_ENTRY(start_bins, SortTask) {
  HALOCELL_TEAM_MEMORY u32 counts[kMaxBins];
  for (int bin = member(); bin < task.bins; bin += kTeamSize) {
    counts[bin] = task.counts[bin];
    task.counts[bin] = 0;
  }
  meet();
  if (member() != 0) return;
  u32 start = 0;
  for (int bin = 0; bin < task.bins; start += counts[bin++]) task.cursors[bin] = start;
}

// A chunk reserves a stretch of each bin, so that its writes lie close together.
HALOCELL_TEAM_ENTRY(choose_places, SortTask) {
  HALOCELL_TEAM_MEMORY u32 next[kMaxBins];
  count_chunk(task, team, next);
  for (int bin = member(); bin < task.bins; bin += kTeamSize) {
    if (next[bin] != 0) next[bin] = add_among_teams(task.cursors + bin, next[bin]);
  }
  meet();
  for_own_particles(task.particles, team, [&](i64 i) { task.places[i] = add_within_team(next + bin_of(task, i), 1); });
}

template <class Value>
HALOCELL_INLINE void scatter(const Particles& particles, i64 chunk, const u32* __restrict__ places,
                             const Value* __restrict__ from, Value* __restrict__ to) {
  for_own_particles(particles, chunk, [=](i64 i) { to[places[i]] = from[i]; });
}

HALOCELL_TEAM_ENTRY(move_column, MoveTask) {
  scatter(task.particles, team, task.places, static_cast<const double*>(task.from), static_cast<double*>(task.to));
}

HALOCELL_TEAM_ENTRY(move_ids, MoveTask) {
  scatter(task.particles, team, task.places, static_cast<const u32*>(task.from), static_cast<u32*>(task.to));
}

HALOCELL_TEAM_ENTRY(number_particles, Particles) {
  for_own_particles(task, team, [&](i64 i) { task.ids[i] = static_cast<u32>(i); });
}

HALOCELL_TEAM_ENTRY(find_spans, SortTask) {
  SpanFinder span;
  for_own_particles(task.particles, team, [&](i64 i) {
    const double r = task.particles.r[i];
    if (!has_left(r, task.grid)) span.note(place_of(r, task.grid).cell);
  });
  span.store(task.particles.spans + team);
}

HALOCELL_TEAM_ENTRY(add_up, TotalsTask) {
  const Particles& all = task.particles;
  Totals own{};
  for_own_particles(all, team, [&](i64 i) {
    const double r = all.r[i];
    const double w = all.w[i];
    own.checksum += particle_hash(task.first + (all.ids != nullptr ? all.ids[i] : i), r, w, all.l[i], all.n[i]);
    own.outside += has_left(r, task.grid) ? 1 : 0;
    own.not_finite += r * 0 + w * 0 == 0 ? 0 : 1;
  });
  add_to(&task.totals->checksum, own.checksum);
  add_to(&task.totals->outside, own.outside);
  add_to(&task.totals->not_finite, own.not_finite);
}

}  // namespace halocell::kernel::vlasov
