// The Ising model, by Metropolis's rule. 0 and 1 are the spins down and up.
FIELD(uint8_t, up, 0, 1);
PARAMETER(double, temperature, 2.269185, 0, 1e6, "In units of J.");

int spin(Cell cell) { return 2 * cell.up - 1; }

UPDATE(checkerboard) {
  const int cost = 2 * spin(cell) * (spin(at(-1, 0)) + spin(at(1, 0)) + spin(at(0, -1)) + spin(at(0, 1)));
  if (cost <= 0 || chance(exp(-cost / temperature))) cell.up = !cell.up;
}

MEAN(energy) { return -spin(cell) * (spin(at(1, 0)) + spin(at(0, 1))); }
MEAN(magnetisation) { return spin(cell); }
