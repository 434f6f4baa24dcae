// Rafler's SmoothLife in discrete time: a disc stands for the cell, and the ring around it for its neighbours.
FIELD(float, f);

CONVOLUTION(disc_mean, f, 4, normalised) { return distance <= 4; }
CONVOLUTION(ring_mean, f, 12, normalised) { return distance > 4 && distance <= 12; }

float step_at(float value, float edge, float breadth) { return 1 / (1 + portable_exp((edge - value) * (4 / breadth))); }

START { cell.f = (uint32_t(x / 9) * 2654435761U ^ uint32_t(y / 9) * 2246822519U) * 3266489917U < 1417339207U; }

UPDATE {
  const float alive = step_at(disc_mean(), 0.5F, 0.147F);
  const float low = 0.278F + (0.267F - 0.278F) * alive, high = 0.365F + (0.445F - 0.365F) * alive;
  cell.f = step_at(ring_mean(), low, 0.028F) * (1 - step_at(ring_mean(), high, 0.028F));
}

MEAN(mass) { return cell.f; }
PICTURE(0, 1) { return cell.f; }
