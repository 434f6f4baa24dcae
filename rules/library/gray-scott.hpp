// Gray and Scott's reaction, U + 2 V -> 3 V, with diffusion by the five-point stencil. A soup sets v.
FIELD(float, v);
FIELD(float, u);
PARAMETER(float, feed, 0.037, 0, 0.2, "The rate at which U is fed in, and both are drained.");
PARAMETER(float, kill, 0.06, 0, 0.2, "The further rate at which V is taken out.");
PARAMETER(float, diffusivity_u, 0.2, 0, 0.22, "In square cells a generation.");
PARAMETER(float, diffusivity_v, 0.1, 0, 0.22, "In square cells a generation.");

// U everywhere, and a rough square of V in the middle.
START {
  const bool seeded = abs(x - width / 2) <= 10 && abs(y - height / 2) <= 10;
  cell.u = seeded ? 0.5F : 1;
  cell.v = seeded ? 0.2F + 0.1F * random() : 0;
}

UPDATE {
  const float u = cell.u, v = cell.v;
  const float u_around = at(-1, 0).u + at(1, 0).u + at(0, -1).u + at(0, 1).u;
  const float v_around = at(-1, 0).v + at(1, 0).v + at(0, -1).v + at(0, 1).v;
  // Where V is dense, a whole step of the reaction would use more U than there is.
  const float inflow = diffusivity_u * (u_around - 4 * u), reaction = min(u * v * v, u + inflow);
  cell.u += inflow - reaction + feed * (1 - u);
  cell.v += diffusivity_v * (v_around - 4 * v) + reaction - (feed + kill) * v;
  // Smaller traces would give denormal numbers, over which CPUs take a hundred times as long.
  if (abs(cell.v) < 1e-12F) cell.v = 0;
}

MEAN(u) { return cell.u; }
MEAN(v) { return cell.v; }
PICTURE(0, 0.4) { return cell.v; }
