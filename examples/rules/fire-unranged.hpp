// A forest fire among four neighbours. Its field has no range, so it runs a cell at a time: compare fire.hpp.
FIELD(uint8_t, s);
PARAMETER(float, growth, 0.01, 0, 1);
PARAMETER(float, lightning, 0.00001, 0, 1);
UPDATE {
  const bool near = at(-1, 0).s == 2 || at(1, 0).s == 2 || at(0, -1).s == 2 || at(0, 1).s == 2;
  const bool luck = chance(cell.s ? lightning : growth);
  cell.s = cell.s == 2 ? 0 : cell.s == 1 ? 1 + (near || luck) : luck;
}
