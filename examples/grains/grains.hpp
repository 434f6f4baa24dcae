// Grain growth by the Potts model. A cell holds its grain's number, and each of its 26 neighbours that belongs to
// another grain costs one unit of energy. A generation offers every cell the number of a random neighbour.
DIMENSIONS(3);
FIELD(uint32_t, grain);
PARAMETER(float, temperature, 1.5, 0.01, 10, "Enough keeps the boundaries from sticking to the lattice.");

START { cell.grain = 1 + x + width * (y + height * z); }

UPDATE(sublattices, 2) {
  const int drawn = random_below(26);
  const int place = drawn < 13 ? drawn : drawn + 1;  // Place 13 is the cell itself.
  const uint32_t own = cell.grain;
  const uint32_t offered = at(place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1).grain;
  if (offered == own) return;  // Most cells lie inside a grain, and need no other neighbour.
  const int cost = sum_over(box(1), [&](auto other) { return (other.grain == own) - (other.grain == offered); }) - 1;
  if (cost <= 0 || chance(exp(-cost / temperature))) cell.grain = offered;
}
