// A wildfire, after Alexandridis et al. (2008): a burning cell may light each neighbour, more readily downwind, uphill
// and in quick fuel. A generation is a minute. The constants make a plausible fire, and are fitted to none.
FIELD(uint8_t, fire);  // 0 until it is lit, then its minutes alight, and at last kOut.
LAYER(uint8_t, fuel);
LAYER(float, elevation);
TABLE(float,
      fuels[5][2]);  // For each kind: the chance to be lit in a minute of no wind, and the minutes that it burns.
PARAMETER(float, wind_east, 0, -40, 40, "The wind's speed towards the east, in m/s.");
PARAMETER(float, wind_north, 0, -40, 40, "The same towards the north.");
PARAMETER(float, cell_metres, 30, 1, 1000, "A cell's side.");
PARAMETER(double, strikes, 3, 0, 1000, "The mean number of lightning strikes at the start.");

constexpr int kOut = 255;

bool is_alight(int fire) { return fire > 0 && fire < kOut; }

START { cell.fire = chance(strikes / (width * height)) && fuels[cell.fuel][0] > 0; }

UPDATE {
  if (cell.fire == kOut) return;
  if (cell.fire != 0) {
    cell.fire = cell.fire < fuels[cell.fuel][1] ? cell.fire + 1 : kOut;
    return;
  }
  if (sum_over(box(1), [](auto other) { return is_alight(other.fire); }) == 0) return;
  float spared = 1;
  for (int k = 0; k < 9; ++k) {
    const int dx = k % 3 - 1, dy = k / 3 - 1;
    if (!is_alight(at(dx, dy).fire)) continue;
    const float distance = dx != 0 && dy != 0 ? 1.41421356f : 1;
    const float speed = sqrt(wind_east * wind_east + wind_north * wind_north);
    const float tailwind = (dy * wind_north - dx * wind_east) / distance;
    const float degrees = 57.29578f * atan((cell.elevation - at(dx, dy).elevation) / (distance * cell_metres));
    const float push = exp(0.045f * speed + 0.131f * (tailwind - speed) + 0.078f * degrees);
    spared *= 1 - min(1.f, fuels[cell.fuel][0] * push / distance);
  }
  if (chance(1 - spared)) cell.fire = 1;
}

TOTAL(burning) { return is_alight(cell.fire); }
MEAN(burnt) { return cell.fire != 0; }
COLOUR { return is_alight(cell.fire) ? 0xffc000 : 0x601810; }
