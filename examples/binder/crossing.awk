# Reads the table that `halocell gather` makes of runs on square grids, and prints where each size's Binder cumulant
# crosses the next one's. The moments are pooled over the seeds. The error is a jackknife over the seeds: each in turn is
# left out at every size and temperature, so it holds although those share their random numbers.
#   -v order=NAME   the order parameter (default: magnetisation)
#   -v points=N     fit the difference of two cumulants at the N nearest temperatures: a line for 2 (the default), and
#                   a parabola for more

function sorted(set, list,    key, count, i) {
  for (key in set) {
    for (i = ++count; i > 1 && list[i - 1] + 0 > key + 0; i--) list[i] = list[i - 1]
    list[i] = key
  }
  return count
}

# The sums of all the seeds are kept under the seed "all".
function without(sums, side, t, seed) { return sums[side, t, "all"] - sums[side, t, seed] }

function cumulant(side, t, seed) {
  return 1 - without(runs, side, t, seed) * without(fourth, side, t, seed) / (3 * without(second, side, t, seed) ^ 2)
}

# Fits gap[] by least squares about the temperatures i - 1 and i, and gives the root, or nothing if it has none there.
# The polynomials 1, x and p are orthogonal over the points, so each has its coefficient by itself.
function root(gap, i,    first, last, k, centre, x, xx, xxx, a, b, c, p, pp, half, near) {
  first = i - int(points / 2)
  if (first > t_count - points + 1) first = t_count - points + 1
  if (first < 1) first = 1
  last = first + points - 1
  for (k = first; k <= last; k++) centre += by_t[k] / points
  for (k = first; k <= last; k++) {
    x[k] = by_t[k] - centre
    xx += x[k] ^ 2
    xxx += x[k] ^ 3
    a += gap[k] / points
    b += gap[k] * x[k]
  }
  b /= xx
  if (points == 2) return centre - a / b
  for (k = first; k <= last; k++) {
    p = x[k] ^ 2 - xxx / xx * x[k] - xx / points
    pp += p ^ 2
    c += gap[k] * p
  }
  c /= pp
  b -= c * xxx / xx
  a -= c * xx / points
  if (b * b < 4 * a * c) return ""
  half = -(b + (b < 0 ? -1 : 1) * sqrt(b * b - 4 * a * c)) / 2
  near = centre + a / half
  return near < by_t[first] || near > by_t[last] ? "" : near
}

# Empty if they do not cross. Noise can make them cross several times.
function crossing(small, large, seed,    i, gap, found, sum, count) {
  for (i = 1; i <= t_count; i++) gap[i] = cumulant(large, by_t[i], seed) - cumulant(small, by_t[i], seed)
  for (i = 2; i <= t_count; i++) {
    if ((gap[i] < 0) == (gap[i - 1] < 0) || (found = root(gap, i)) == "") continue
    sum += found
    count++
  }
  return count ? sum / count : ""
}

function error(small, large,    seed, each, count, mean, squares) {
  for (seed in seeds) {
    if (seed_count < 2 || (each[++count] = crossing(small, large, seed)) == "") return ""
    mean += each[count] / seed_count
  }
  for (seed in each) squares += (each[seed] - mean) ^ 2
  return count ? sprintf(" +- %.4f", sqrt(squares * (count - 1) / count)) : ""
}

function add(side, t, seed) {
  runs[side, t, seed]++
  second[side, t, seed] += cell[column["means." order "_2.mean"]]
  fourth[side, t, seed] += cell[column["means." order "_4.mean"]]
}

BEGIN {
  if (order == "") order = "magnetisation"
  if (points < 2) points = 2
}

{
  # Text is quoted, and only there can a comma lie within a cell.
  parts = split($0, part, "\"")
  line = ""
  for (i = 1; i <= parts; i++) {
    if (i % 2 == 0) gsub(",", " ", part[i])
    line = line part[i]
  }
  cells = split(line, cell, ",")
}

NR == 1 {
  for (i = 1; i <= cells; i++) column[cell[i]] = i
  next
}

{
  side = cell[column["size"]]
  sub(/x.*/, "", side)
  t = cell[column["parameters.temperature"]]
  sides[side]
  temperatures[t]
  add(side, t, "all")
  if (!("seed" in column)) next
  seed = cell[column["seed"]]
  if (!(seed in seeds)) seed_count++
  seeds[seed]
  add(side, t, seed)
}

END {
  side_count = sorted(sides, by_size)
  t_count = sorted(temperatures, by_t)
  if (points > t_count) points = t_count
  for (s = 2; s <= side_count; s++) {
    t = crossing(by_size[s - 1], by_size[s], "none")
    printf "%d and %d ", by_size[s - 1], by_size[s]
    if (t != "") printf "cross at T = %.4f%s\n", t, error(by_size[s - 1], by_size[s])
    else print "do not cross at these temperatures"
  }
}
