// The arithmetic of one particle: its step, and what it deposits. docs/vlasov.md has the equations.
// Only operations that IEEE 754 rounds exactly are used, in a fixed order, so every variant and device has the same
// bits.
#pragma once

#include "workloads/vlasov/templates/tasks.hpp"

namespace halocell::kernel::vlasov {

struct Motion {
  double r;
  double w;
  /// L / r^2, the square of the momentum across the radius.
  double across;
};

HALOCELL_INLINE Motion motion_of(double r, double w, double l) {
  const double per_r = 1 / r;
  return {r, w, l * per_r * per_r};
}

HALOCELL_INLINE double energy_of(double w, double across) { return square_root(1 + w * w + across); }

/// A radius that is NaN counts as inside, so that its deposit reports it.
HALOCELL_INLINE bool has_left(double r, const Grid& grid) { return r >= grid.rmax; }

struct Place {
  int cell;
  double fraction;
};

/// From rmax on, and for NaN, it is at the end of the last cell.
HALOCELL_INLINE Place place_of(double r, const Grid& grid) {
  const double cells = grid.cells;
  const double scaled = r * grid.per_spacing;
  const double within = scaled < cells ? scaled : cells;
  const int whole = static_cast<int>(within);
  const int cell = whole < grid.cells ? whole : grid.cells - 1;
  return {cell, within - cell};
}

/// Of a, g or h, for a `coefficient` of 0, 1 or 2.
HALOCELL_INLINE double interpolated(const double* table, const Place& place, int coefficient) {
  const int at = kTableColumns * place.cell + 2 * coefficient;
#ifdef __CUDACC_RTC__
  const double2 line = __ldg(reinterpret_cast<const double2*>(table + at));
  return line.x + place.fraction * line.y;
#else
  return table[at] + place.fraction * table[at + 1];
#endif
}

/// Along a straight line, which keeps the centre regular.
HALOCELL_INLINE Motion flown(const Motion& from, double l, double s) {
  constexpr double kOffCentre = 1e-150;  // It changes only a flight that would end exactly at r = 0.
  const double along = from.r + s * from.w + kOffCentre;
  const double sideways = s * from.across;
  const double r = square_root(along * along + s * sideways);
  const double per_r = 1 / r;
  return {r, (along * from.w + sideways) * per_r, l * per_r * per_r};
}

/// A step is a flight, a kick, and another flight. This is the first, with `a` from where the particle starts.
struct Midway {
  Motion motion;
  /// The s of that flight.
  double flight;
};

HALOCELL_INLINE Midway begin_step(const Motion& start, double l, double a, double dt) {
  const double flight = 0.5 * dt * a / energy_of(start.w, start.across);
  return {flown(start, l, flight), flight};
}

/// With a, g and h from where it is midway.
HALOCELL_INLINE Motion end_step(const Midway& midway, double l, double a, double g, double h, double dt) {
  const auto [r, w, across] = midway.motion;
  const double u = w - 0.5 * dt * (h * w + g * energy_of(w, across));
  const double energy = energy_of(u, across);
  return flown({r, w - dt * (h * u + g * energy), across}, l, dt * a / energy - midway.flight);
}

/// What a particle adds to A, P and J, in units, before that is shared between two nodes.
struct Load {
  double energy;
  double pressure;
  double current;
};

HALOCELL_INLINE Load load_of(const Motion& motion, double n, const Grid& grid) {
  const double mass = n * grid.per_unit;
  const double energy = energy_of(motion.w, motion.across);
  const double current = mass * motion.w;
  return {mass * energy, current * motion.w / energy, current};
}

HALOCELL_INLINE bool is_light(const Load& load, const Grid& grid) { return load.energy < grid.light_energy; }

/// To the sums of a cell's lower node, and then of its upper one. Negative ones are in two's complement.
struct Deposit {
  u64 parts[2 * kSumsPerNode];
};

/// As nearest_whole(), but quicker, for values within 2^51.
HALOCELL_INLINE u64 rounded_small(double value) {
  constexpr double kShifter = 0x1.8p52;
  return bits_of(value + kShifter) - bits_of(kShifter);
}

template <bool IsLight>
HALOCELL_INLINE Deposit deposit_of(const Load& load, double upper) {
  const auto rounded = [](double value) HALOCELL_INLINE_LAMBDA {
    return IsLight ? rounded_small(value) : static_cast<u64>(nearest_whole(value));
  };
  const double lower = 1 - upper;
  return {{rounded(load.energy * lower), rounded(load.pressure * lower), rounded(load.current * lower),
           rounded(load.energy * upper), rounded(load.pressure * upper), rounded(load.current * upper)}};
}

/// A particle that is not light goes straight to the device's sums, where it can see whether they overflow.
/// P and |J| are never more than A, so only that is watched.
HALOCELL_RARE void deposit_heavy(Load load, Place place, int cells, u64* sums) {
  const auto report = [&](Fault fault) { add_among_teams(sums + fault_place(cells, fault), u64{1}); };
  if (load.energy != load.energy) return report(kNotFinite);
  if (load.energy >= static_cast<double>(kSumLimit)) return report(kOverflow);
  const Deposit deposit = deposit_of<false>(load, place.fraction);
  HALOCELL_UNROLL
  for (int i = 0; i < 2 * kSumsPerNode; ++i) {
    const u64 before = add_among_teams(sums + kSumsPerNode * place.cell + i, deposit.parts[i]);
    if (i % kSumsPerNode == 0 && before + deposit.parts[i] >= kSumLimit) report(kOverflow);
  }
}

}  // namespace halocell::kernel::vlasov
