// The Potts model: each cell has one of q spins, and each pair of like neighbours lowers the energy by 1.
PARAMETER(int, q, 5, 2, 256, "The number of spins.");
PARAMETER(double, temperature, 0.8, 0, 1e6, "In units of J. Order sets in below 1 / ln(1 + sqrt(q)).");
FIELD(uint8_t, spin, 0, q - 1);

START { cell.spin = random_below(q); }

// Metropolis: a cell is offered one of the other spins.
UPDATE(checkerboard) {
  const int offered = (cell.spin + 1 + random_below(q - 1)) % q;
  const auto bonds = [&](int spin) {
    return (at(-1, 0).spin == spin) + (at(1, 0).spin == spin) + (at(0, -1).spin == spin) + (at(0, 1).spin == spin);
  };
  const int cost = bonds(cell.spin) - bonds(offered);
  if (cost <= 0 || chance(exp(-cost / temperature))) cell.spin = offered;
}

MEAN(energy) { return -(cell.spin == at(1, 0).spin) - (cell.spin == at(0, 1).spin); }

// cos_turns() to 7 digits for turns from -1 to 1, in a fraction of its time.
inline double quick_cos(double turns) {
  const double a = 2 * M_PI * (fabs(fabs(turns) - 0.5) - 0.25);
  const double s = a * a;
  return a * (1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880 - s * (1.0 / 39916800))))));
}

// Each spin is a unit vector, at its share of a turn. Their mean has length 1 if all are alike, and 0 in disorder.
MEAN(mx) { return quick_cos(cell.spin * (1.0 / q)); }
MEAN(my) { return quick_cos(cell.spin * (1.0 / q) - 0.25); }

DERIVED(order, sqrt(mx ^ 2 + my ^ 2));
DERIVED(specific_heat, var(energy) * cells / temperature ^ 2);
DERIVED(susceptibility, var(order) * cells / temperature);
DERIVED(binder, 1 - mean(order ^ 4) / (3 * mean(order ^ 2) ^ 2));
