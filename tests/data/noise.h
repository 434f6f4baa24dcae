FIELD(bool, on);
PARAMETER(double, Chance, 0.5);
UPDATE { cell.on = chance(Chance) != at(1, 0).on; }
