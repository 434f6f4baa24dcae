// Star Wars, the Generations rule 345/2/4.
FIELD(uint8_t, stage, 0, 3);

UPDATE {
  const int count = sum_over(box(1), [](Cell each) { return each.stage == 1; }) - (cell.stage == 1);
  switch (cell.stage) {
    case 0:
      cell.stage = count == 2;
      break;
    case 1:
      cell.stage = count >= 3 && count <= 5 ? 1 : 2;
      break;
    default:
      cell.stage = (cell.stage + 1) % 4;
  }
}
