// A fluid in three dimensions, by the lattice Boltzmann method with 19 velocities and BGK collisions. A dead edge is a
// wall at rest.
DIMENSIONS(3);
FIELD(float, f[19]);  // Just after colliding.
PARAMETER(float, viscosity, 0.01, 0.0001, 10, "In square cells a generation.");
PARAMETER(float, speed, 0.05, 0, 0.15,
          "The amplitude of each part of the flow that it starts from, in cells a generation.");
PARAMETER(float, gravity, 0, -0.001, 0.001, "An acceleration along x, in cells per square generation.");

// The velocities are the places of a 3 x 3 x 3 cube in reading order, without its corners. Velocity 18 - i is the
// opposite of velocity i.
constexpr int place(int i) {
  return i < 5 ? (i == 0 ? 1 : i == 4 ? 7 : i + 2) : i < 14 ? i + 4 : i == 14 ? 19 : i == 18 ? 25 : i + 6;
}
constexpr int along_x(int i) { return place(i) % 3 - 1; }
constexpr int along_y(int i) { return place(i) / 3 % 3 - 1; }
constexpr int along_z(int i) { return place(i) / 9 - 1; }
// A float beside 1/18 with which the weights add up to exactly 1, so that mass does not drift.
constexpr float kFace = 0.055555552F;
constexpr float weight(int i) { return i == 9 ? float(1 - 12.0 * kFace) : place(i) % 2 == 0 ? kFace : kFace / 2; }

struct Flow {
  float density, u, v, w;
};

inline Flow flow_of(const Cell& cell) {
  const float* f = cell.f;
  const float front = f[0] + f[1] + f[2] + f[3] + f[4], back = f[14] + f[15] + f[16] + f[17] + f[18];
  const float top = f[5] + f[6] + f[7], bottom = f[11] + f[12] + f[13];
  const float density = (front + back) + (top + bottom) + (f[8] + f[9] + f[10]);
  const float volume = density > 0 ? 1 / density : 0;
  return {density, ((f[3] + f[7] + f[10] + f[13] + f[17]) - (f[1] + f[5] + f[8] + f[11] + f[15])) * volume,
          ((f[4] + bottom + f[18]) - (f[0] + top + f[14])) * volume, (back - front) * volume};
}

inline float equilibrium(int i, const Flow& flow) {
  const float along = along_x(i) * flow.u + along_y(i) * flow.v + along_z(i) * flow.w;
  const float square = flow.u * flow.u + flow.v * flow.v + flow.w * flow.w;
  return weight(i) * flow.density * (1 + 3 * along + 4.5F * along * along - 1.5F * square);
}

// An Arnold-Beltrami-Childress flow, with the pressure that goes with it. In a periodic cube it keeps its shape as it
// fades.
START {
  const double across = (x + 0.5) / width, down = (y + 0.5) / height, deep = (z + 0.5) / depth;
  const double u = speed * (sin_turns(deep) + cos_turns(down)), v = speed * (sin_turns(across) + cos_turns(deep));
  const double w = speed * (sin_turns(down) + cos_turns(across));
  const Flow flow{float(1 + 4.5 * speed * speed - 1.5 * (u * u + v * v + w * w)), float(u), float(v), float(w)};
  for (int i = 0; i < 19; ++i) cell.f[i] = equilibrium(i, flow);
}

// At rest, and a hundredth denser for each state.
FROM_STATE {
  for (int i = 0; i < 19; ++i) cell.f[i] = equilibrium(i, {1 + 0.01F * state, 0, 0, 0});
}

UPDATE {
  UNROLL
  for (int i = 0; i < 19; ++i) {
    const int dx = -along_x(i), dy = -along_y(i), dz = -along_z(i);
    cell.f[i] = inside(dx, dy, dz) ? at(dx, dy, dz).f[i] : at(0, 0, 0).f[18 - i];
  }
  const Flow flow = flow_of(cell);
  const float rate = 1 / (3 * viscosity + 0.5F);
  UNROLL
  for (int i = 0; i < 19; ++i)
    cell.f[i] += rate * (equilibrium(i, flow) - cell.f[i]) + 3 * weight(i) * along_x(i) * gravity * flow.density;
}

MEAN(density) { return flow_of(cell).density; }
MEAN(energy) {
  const Flow flow = flow_of(cell);
  return 0.5 * flow.density * (flow.u * flow.u + flow.v * flow.v + flow.w * flow.w);
}
MEAN(velocity_x) { return flow_of(cell).u; }
MEAN(velocity_y) { return flow_of(cell).v; }
MEAN(velocity_z) { return flow_of(cell).w; }
// The vorticity about z.
PICTURE() {
  return (flow_of(at(1, 0, 0)).v - flow_of(at(-1, 0, 0)).v - flow_of(at(0, 1, 0)).u + flow_of(at(0, -1, 0)).u) / 2;
}
