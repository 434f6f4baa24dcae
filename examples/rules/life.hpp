// Conway's Life, as a rule of your own.
FIELD(bool, alive);

UPDATE {
  int count = -cell.alive;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) count += at(dx, dy).alive;
  }
  cell.alive = count == 3 || (count == 2 && cell.alive);
}
