// The Potts model, cooled from one temperature to another. Its probabilities change with the generation, so it runs a
// cell at a time.
FIELD(uint8_t, s);
PARAMETER(int, q, 3, 2, 255);
PARAMETER(float, hot, 0.995, 0.01, 100);
PARAMETER(float, cold, 0.5, 0.01, 100);
PARAMETER(int, cooling, 0, 0, 1000000000, "In generations. With 0, it stays hot.");

START { cell.s = random_bits() % q; }

UPDATE(checkerboard) {
  const float temperature = cooling > 0 ? hot + (cold - hot) * min(1.F, float(generation) / cooling) : hot;
  const int offered = (cell.s + 1 + random_below(q - 1)) % q;
  const auto bonds = [&](int s) {
    return (at(-1, 0).s == s) + (at(1, 0).s == s) + (at(0, -1).s == s) + (at(0, 1).s == s);
  };
  const int cost = bonds(cell.s) - bonds(offered);
  if (cost <= 0 || random() < exp(-cost / temperature)) cell.s = offered;
}

MEAN(energy) { return -(cell.s == at(1, 0).s) - (cell.s == at(0, 1).s); }
