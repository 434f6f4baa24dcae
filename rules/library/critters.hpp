// Toffoli and Margolus's Critters, a reversible rule on blocks of 2 x 2 cells.
FIELD(uint8_t, alive, 0, 1);

// A patch of noise in the middle.
START { cell.alive = abs(2 * x - width) < width / 4 && abs(2 * y - height) < height / 4 && chance(0.5); }

// Unless two of its cells are alive, a block is inverted. If three were, it is also turned half round.
UPDATE(margolus) {
  const int count = block[0].alive + block[1].alive + block[2].alive + block[3].alive;
  if (count == 2) return;
  const Cell before[4] = {block[0], block[1], block[2], block[3]};
  for (int i = 0; i < 4; ++i) block[i].alive = !before[count == 3 ? 3 - i : i].alive;
}
