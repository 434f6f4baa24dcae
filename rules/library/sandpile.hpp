// Bak, Tang and Wiesenfeld's sandpile. A cell with four grains or more gives one to each neighbour. With a dead
// boundary, grains fall off the edge.
FIELD(uint8_t, grains, 0, 7);

START { cell.grains = random_below(8); }

UPDATE {
  const auto topples = [&](int dx, int dy) { return at(dx, dy).grains >= 4; };
  if (cell.grains >= 4) cell.grains -= 4;
  cell.grains += topples(-1, 0) + topples(1, 0) + topples(0, -1) + topples(0, 1);
}

TOTAL(grains) { return cell.grains; }
TOTAL(toppling) { return cell.grains >= 4; }
PICTURE(0, 3) { return cell.grains; }
