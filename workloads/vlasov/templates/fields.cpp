// The kernels that turn the nodes' sums into the metric, and into the table for the next step.
#include "workloads/vlasov/templates/tasks.hpp"

namespace halocell::kernel::vlasov {

/// For x up to 1. Each device's own exp() rounds differently.
HALOCELL_INLINE double exponential(double x) {
  constexpr double kLog2High = 0x1.62e42fee00000p-1;
  constexpr double kLog2Low = 0x1.a39ef35793c76p-33;
  if (!(x > -700)) return 0;
  const i64 doublings = nearest_whole(x * 0x1.71547652b82fep0);
  const double rest = x - static_cast<double>(doublings) * kLog2High - static_cast<double>(doublings) * kLog2Low;
  double series = 1;
  HALOCELL_UNROLL
  for (int term = 13; term > 0; --term) series = 1 + rest * (1.0 / term) * series;
  return series * double_of(static_cast<u64>(1023 + doublings) << 52);
}

/// Node 1 takes node 0's too.
HALOCELL_INLINE double sum_at(const FieldTask& task, int node, int which) {
  const u64 sum = task.sums[kSumsPerNode * node + which] + (node == 1 ? task.sums[which] : 0);
  return which == 0 ? static_cast<double>(sum) : static_cast<double>(static_cast<i64>(sum));
}

/// One node of the outward recurrence. Masses are in units.
class Shell {
 public:
  HALOCELL_INLINE Shell(const FieldTask& task, int node)
      : energy_(node <= task.grid.cells ? sum_at(task, node, 0) : 0),
        per_mass_(2 * task.grid.unit / (node * task.grid.spacing)) {}

  HALOCELL_INLINE double b(u64 inner_mass) const {
    const double room = 1 - static_cast<double>(inner_mass) * per_mass_;
    return square_root(room > 0 ? room : 0) - 0.25 * energy_ * per_mass_;
  }
  HALOCELL_INLINE u64 mass(double b) const { return b > 0 ? nearest_whole(energy_ * b) : 0; }

 private:
  double energy_;
  double per_mass_;
};

#ifdef __CUDACC_RTC__
HALOCELL_INLINE u64 sum_through_lane(u64 value) {
  HALOCELL_UNROLL
  for (int distance = 1; distance < 32; distance *= 2) {
    const u64 lower = __shfl_up_sync(~0U, value, distance);
    value += member() % 32 >= distance ? lower : 0;
  }
  return value;
}

/// The recurrence is solved for all nodes at once: each works out its mass from a guess at the mass within it, and
/// running sums give the next guesses. Those are whole numbers, and at least one more is right in each round, so they
/// settle on exactly what the serial loop gives. That takes some twenty rounds.
HALOCELL_INLINE u64 solve_tile(const FieldTask& task, int first, int /*count*/, u64 inner_mass, double* b) {
  static_assert(kTeamSize == kTileNodes && kTileNodes == 32 * 32);
  __shared__ u64 through_warp[32];
  const int warp = member() / 32;
  const Shell shell(task, first + member());
  u64 guess = inner_mass;
  for (bool has_changed = true; has_changed;) {
    b[member()] = shell.b(guess);
    const u64 own = shell.mass(b[member()]);
    const u64 through = sum_through_lane(own);
    if (member() % 32 == 31) through_warp[warp] = through;
    meet();
    if (warp == 0) through_warp[member()] = sum_through_lane(through_warp[member()]);
    meet();
    const u64 next = inner_mass + (warp > 0 ? through_warp[warp - 1] : 0) + through - own;
    has_changed = __syncthreads_or(next != guess) != 0;
    guess = next;
  }
  return inner_mass + through_warp[31];
}
#else
/// Sets b for so many nodes from the `first` on, and gives the mass within the last.
HALOCELL_INLINE u64 solve_tile(const FieldTask& task, int first, int count, u64 inner_mass, double* b) {
  for (int i = 0; i < count; ++i) {
    const Shell shell(task, first + i);
    b[i] = shell.b(inner_mass);
    inner_mass += shell.mass(b[i]);
  }
  return inner_mass;
}
#endif

HALOCELL_INLINE double mass_at(double r, double b) { return 0.5 * r * (1 - b * b); }

/// What the outward pass carries from tile to tile.
struct Carried {
  u64 mass = 0;
  double slopes = 0;
  double least_b = 1;
};

/// Running sums of doubles have one order on all devices: within groups of nodes, and then over the groups.
constexpr int kGroupNodes = 32;
constexpr int kGroups = kTileNodes / kGroupNodes;

HALOCELL_INLINE void go_through_tile(const FieldTask& task, int first, Carried& carried) {
  HALOCELL_TEAM_MEMORY double b[kTileNodes];
  HALOCELL_TEAM_MEMORY double slopes[kGroups][kGroupNodes + 1];
  HALOCELL_TEAM_MEMORY double group_sums[kGroups];
  HALOCELL_TEAM_MEMORY double group_least_b[kGroups];
  const Grid& grid = task.grid;
  const int count = static_cast<int>(least(kTileNodes, grid.cells + 1 - first));
  const int groups = (count + kGroupNodes - 1) / kGroupNodes;
  carried.mass = solve_tile(task, first, count, carried.mass, b);
  for (int i = member(); i < count; i += kTeamSize) {
    const double r = (first + i) * grid.spacing;
    const double pressure = b[i] * sum_at(task, first + i, 1) * grid.unit / (r * grid.spacing);
    const double slope = (mass_at(r, b[i]) / (r * r) + pressure) / (b[i] * b[i]);
    task.outward[first + i] = {b[i], slope, 0};
    slopes[i / kGroupNodes][i % kGroupNodes] = slope;
  }
  meet();
  for (int group = member(); group < groups; group += kTeamSize) {
    double sum = 0;
    double least_b = 1;
    for (int i = group * kGroupNodes; i < least((group + 1) * kGroupNodes, count); ++i) {
      slopes[group][i % kGroupNodes] = sum += slopes[group][i % kGroupNodes];
      least_b = b[i] < least_b ? b[i] : least_b;
    }
    group_sums[group] = sum;
    group_least_b[group] = least_b;
  }
  meet();
  if (member() == 0) {
    for (int group = 0; group < groups; ++group) {
      const double before = carried.slopes;
      carried.slopes += group_sums[group];
      group_sums[group] = before;
      carried.least_b = group_least_b[group] < carried.least_b ? group_least_b[group] : carried.least_b;
    }
  }
  meet();
  for (int i = member(); i < count; i += kTeamSize) {
    Outward& node = task.outward[first + i];
    const double through = group_sums[i / kGroupNodes] + slopes[i / kGroupNodes][i % kGroupNodes];
    node.rise = (through - 0.5 * node.slope) * grid.spacing;  // By trapezoids.
  }
  meet();
}

HALOCELL_INLINE void set_node(const FieldTask& task, int k, bool is_first_step) {
  const Grid& grid = task.grid;
  const Outward own = k > 0 ? task.outward[k] : Outward{1, 0, 0};
  const Outward last = task.outward[grid.cells];
  const double r = k * grid.spacing;
  const double lapse = last.b * exponential(own.rise - last.rise);
  const double a = lapse * own.b;
  const double h = k > 0 ? -lapse * sum_at(task, k, 2) * grid.unit / (r * grid.spacing) : 0;
  const Node before = task.nodes[k];
  const Node now{mass_at(r, own.b), lapse, {a, a * own.slope, h}};
  task.nodes[k] = now;
  HALOCELL_UNROLL
  for (int i = 0; i < 3; ++i) {
    task.table[kTableColumns * k + 2 * i] =
        is_first_step ? now.coefficients[i] : 1.5 * now.coefficients[i] - 0.5 * before.coefficients[i];
  }
}

// For one team. Unless the sums give a valid metric, it leaves the nodes as they were.
HALOCELL_TEAM_ENTRY(solve_fields, FieldTask) {
  HALOCELL_TEAM_MEMORY Ending ending;
  const Status status = *task.status;
  const int cells = task.grid.cells;
  if (status.ending != kGoesOn) return;
  Carried carried;  // Only the first member's is whole.
  for (int first = 1; first <= cells; first += kTileNodes) go_through_tile(task, first, carried);
  if (member() == 0) {
    const bool is_trapped = carried.least_b <= 0 || task.sums[fault_place(cells, kOverflow)] != 0;
    ending = task.sums[fault_place(cells, kNotFinite)] != 0 ? kBroken : is_trapped ? kTrapped : kGoesOn;
    task.status->ending = ending;
  }
  meet();
  if (ending != kGoesOn) return;

  for (int k = member(); k <= cells; k += kTeamSize) set_node(task, k, status.step < 0);
  meet();
  for (int i = member(); i < kSumsPerNode * (cells + 1); i += kTeamSize) task.sums[i] = 0;
  for (int i = member(); i < 3 * cells; i += kTeamSize)
    task.table[2 * i + 1] = task.table[2 * i + kTableColumns] - task.table[2 * i];
  if (member() != 0) return;
  const double lapse = task.nodes[0].lapse;
  task.readings[(status.step + 1) % kReadingSlots] = {static_cast<double>(carried.mass) * task.grid.unit,
                                                      1 - carried.least_b * carried.least_b, lapse};
  *task.status = {status.step + 1, lapse < task.stop_lapse ? kLowLapse : kGoesOn};
}

HALOCELL_TEAM_ENTRY(merge_sums, MergeTask) {
  const int words = fault_place(task.cells, kFaults);
  u64* overflows = task.sums + fault_place(task.cells, kOverflow);
  const i64 end = least((team + 1) * kMergedWords, words);
  for (i64 i = team * kMergedWords + member(); i < end; i += kTeamSize) {
    const bool is_fault = i >= fault_place(task.cells, kOverflow);
    u64 sum = is_fault ? 0 : task.sums[i];
    for (i64 other = 0; other < task.others; ++other) {
      sum += task.received[other * words + i];
      if (!is_fault && i % kSumsPerNode == 0 && sum >= kSumLimit) add_among_teams(overflows, u64{1});
    }
    if (is_fault) {
      add_among_teams(task.sums + i, sum);
    } else {
      task.sums[i] = sum;
    }
  }
}

}  // namespace halocell::kernel::vlasov
