// Chan's Lenia, with the parameters of the glider Orbium. A cell grows where a ring's mean is near mu.
FIELD(float, a);
PARAMETER(float, mu, 0.15, 0, 1, "The ring's mean at which a cell grows fastest.");
PARAMETER(float, sigma, 0.015, 0.0001, 1, "The width of the bell of growth.");
PARAMETER(float, dt, 0.1, 0, 1, "The most that a cell changes in a generation.");

CONVOLUTION(ring, a, 13, normalised) {
  const double r = distance / 13;
  return r > 0 && r < 1 ? portable_exp(4 - 1 / (r * (1 - r))) : 0;
}

// A checkerboard of noise, whose mean is mu.
START { cell.a = (x / 16 + y / 16) % 2 == 0 ? 0.6F * random() : 0; }

UPDATE {
  const float off = ring() - mu;
  const float growth = 2 * portable_exp(off * off * (-0.5F / (sigma * sigma))) - 1;
  cell.a = clamp(cell.a + dt * growth, 0.F, 1.F);
}

MEAN(mass) { return cell.a; }
PICTURE(0, 1) { return cell.a; }
