// What the host hands to the kernels of `halocell vlasov`, and what they leave for it.
#pragma once

#include "workloads/common/templates/team.hpp"

namespace halocell::kernel::vlasov {

/// Node k lies at r = k * spacing, for k from 0 to cells.
struct Grid {
  int cells;
  /// The most cells that a particle crosses in a step.
  int reach;
  double rmax;
  double dt;
  double spacing;
  double per_spacing;
  /// Deposits and masses are whole multiples of this.
  double unit;
  double per_unit;
  /// Particles with less energy than this many units cannot overflow a sum, even all together.
  double light_energy;
};

/// Each node has the sums A, P and J, in that order. The counts of faults follow the last node's.
inline constexpr int kSumsPerNode = 3;
enum Fault { kOverflow, kNotFinite, kFaults };
/// In units. A sum A that is even a quarter of this makes a trapped surface, so a fault can stand for its value.
inline constexpr u64 kSumLimit = u64{1} << 61;

HALOCELL_INLINE int fault_place(int cells, Fault fault) { return kSumsPerNode * (cells + 1) + fault; }

/// A node's row of the table that moves particles: a, g and h, each followed by its rise to the next node.
inline constexpr int kTableColumns = 6;

struct Node {
  double mass;
  double lapse;
  /// a, g and h as they are now. The table has them half a step ahead.
  double coefficients[3];
};

enum Ending { kGoesOn, kLowLapse, kTrapped, kBroken };

struct Status {
  /// The last that has valid fields, or -1.
  i64 step;
  /// Unless it is kGoesOn, the kernels of a step do nothing. So the host may queue steps without looking.
  i64 ending;
};

struct Reading {
  double adm_mass;
  double max_compactness;
  double central_lapse;
};
/// A step's reading waits for the host at its number modulo this.
inline constexpr int kReadingSlots = 2048;

/// The cells that a chunk's particles are in. It is empty if low > high.
struct Span {
  int low;
  int high;
};

/// A device's particles. Each team takes one chunk of consecutive ones.
struct Particles {
  double* r;
  double* w;
  double* l;
  double* n;
  /// Where each stood at the start. Null if they are never sorted.
  u32* ids;
  i64 count;
  i64 chunk_size;
  i64 chunks;
  Span* spans;
};

struct StepTask {
  Grid grid;
  Particles particles;
  const double* table;
  u64* sums;
  const Status* status;
};

/// Particles are sorted into bins of 2^shift cells. One more bin takes those that have left.
inline constexpr int kMaxBins = 8193;

struct SortTask {
  Grid grid;
  Particles particles;
  int shift;
  int bins;
  /// For each bin: its particles, and its next free place.
  u32* counts;
  u32* cursors;
  /// For each particle: where it is to go.
  u32* places;
};

struct MoveTask {
  Particles particles;
  const u32* places;
  const void* from;
  void* to;
};

struct Totals {
  u64 checksum;
  u64 outside;
  u64 not_finite;
};

struct TotalsTask {
  Grid grid;
  Particles particles;
  /// The number of this device's first particle among all.
  i64 first;
  Totals* totals;
};

/// Adds the sums of other devices, which lie one after another, to this one's.
struct MergeTask {
  int cells;
  int others;
  const u64* received;
  u64* sums;
};
inline constexpr int kMergedWords = 1024;

/// What the outward pass leaves for the inward one.
struct Outward {
  double b;
  /// The derivative of mu, and its integral from the centre.
  double slope;
  double rise;
};

struct FieldTask {
  Grid grid;
  double stop_lapse;
  u64* sums;
  Outward* outward;
  Node* nodes;
  double* table;
  Status* status;
  Reading* readings;
};
/// One team solves the fields, so many nodes at a time. On a GPU it has a thread for each.
inline constexpr int kTileNodes = 1024;

/// Takes one more value into a hash, with the mixing of SplitMix64.
HALOCELL_INLINE u64 hashed(u64 hash, double value) {
  hash = (hash ^ bits_of(value)) + 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ hash >> 27) * 0x94D049BB133111EB;
  return hash ^ hash >> 31;
}

/// A checksum is the sum of these, so it does not depend on who holds which particle.
HALOCELL_INLINE u64 particle_hash(i64 number, double r, double w, double l, double n) {
  return hashed(hashed(hashed(hashed(hashed(number, 0), r), w), l), n);
}

}  // namespace halocell::kernel::vlasov
