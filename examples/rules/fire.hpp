// A forest in which fire spreads to all eight neighbours.
FIELD(uint8_t, ground, 0, 2);
STATE(empty, 0, "#30261c");
STATE(tree, 1, "#228b22");
STATE(fire, 2, "#ff8c00");
PARAMETER(double, growth, 0.01, 0, 1, "The chance that an empty cell grows a tree.");
PARAMETER(double, lightning, 0.00001, 0, 1, "The chance that a tree catches fire by itself.");

UPDATE {
  bool near_fire = false;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) near_fire |= at(dx, dy).ground == fire;
  }
  if (cell.ground == fire) {
    cell.ground = empty;
  } else if (cell.ground == tree) {
    if (near_fire || chance(lightning)) cell.ground = fire;
  } else if (chance(growth)) {
    cell.ground = tree;
  }
}
