// A fire that spreads through a forest and burns out, so that only its front can change. It starts as a ring.
FIELD(uint8_t, ground, 0, 2);
STATE(tree, 0, "#228b22");
STATE(fire, 1, "#ff8c00");
STATE(ash, 2, "#30261c");
PARAMETER(double, spread, 0.6, 0, 1, "The chance that a tree beside the fire catches it in a generation.");
PARAMETER(double, burnout, 0.2, 0, 1, "The chance that a fire goes out in a generation.");
PARAMETER(double, centre, 100, 0, 1e9, "The x and the y of the ring's centre.");
PARAMETER(double, radius, 10, 0, 1e9, "Of the ring, within which all has burnt.");

START {
  const double outside = sqrt((x - centre) * (x - centre) + (y - centre) * (y - centre)) - radius;
  cell.ground = outside > 2 ? tree : outside > 0 ? fire : ash;
}

UPDATE {
  const bool near_fire = sum_over(box(1), [](Cell each) { return each.ground == fire; }) > 0;
  if (cell.ground == fire) {
    if (chance(burnout)) cell.ground = ash;
  } else if (cell.ground == tree && near_fire && chance(spread)) {
    cell.ground = fire;
  }
}
