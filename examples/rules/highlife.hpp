// HighLife, B36/S23.
FIELD(bool, alive);

UPDATE {
  int count = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if ((dx != 0 || dy != 0) && at(dx, dy).alive) ++count;
    }
  }
  cell.alive = cell.alive ? count == 2 || count == 3 : count == 3 || count == 6;
}
