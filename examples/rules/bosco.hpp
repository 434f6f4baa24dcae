// Evans's Bosco's rule, on a square of 11 x 11 cells.
RADIUS(5);
FIELD(bool, alive);

UPDATE {
  const int count = sum_over(box(5), [](Cell each) { return each.alive; });
  cell.alive = count >= 34 && count <= (cell.alive ? 58 : 45);
}
