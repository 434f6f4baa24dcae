// Bays's Life in three dimensions, 3D4,5/5.
DIMENSIONS(3);
FIELD(bool, alive);

UPDATE {
  int count = 0;
  for (int dz = -1; dz <= 1; ++dz) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) count += (dx != 0 || dy != 0 || dz != 0) && at(dx, dy, dz).alive;
    }
  }
  cell.alive = count == 5 || (cell.alive && count == 4);
}
