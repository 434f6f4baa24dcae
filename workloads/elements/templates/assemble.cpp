// The kernels before and after integration: from nodes to elements, and from their matrices to the sparse one.
#include "workloads/common/templates/team.hpp"
#include "workloads/elements/templates/tasks.hpp"

using namespace halocell::kernel;
using namespace halocell::kernel::fem;

HALOCELL_TEAM_ENTRY(gather_corners, GatherTask) {
  const double* __restrict__ coordinates = task.coordinates;
  const u32* __restrict__ nodes = task.nodes;
  double* __restrict__ corners = task.corners;
  const i64 end = least((team + 1) * kTeamCorners, task.count);
  for (i64 corner = team * kTeamCorners + member(); corner < end; corner += kTeamSize) {
    const double* from = coordinates + 3 * i64{nodes[corner]};
    const double x = from[0], y = from[1], z = from[2];
    double* to = corners + 3 * corner - 2 * (corner & (task.interleave - 1));
    to[0] = x;
    to[task.interleave] = y;
    to[2 * task.interleave] = z;
  }
}

// A diagonal entry has several times the terms of the others. So the members first fetch the terms of all the team's
// sums in equal shares, and only then does each add up its own.
HALOCELL_TEAM_ENTRY(sum_entries, SumTask) {
  constexpr int kTerms = 8 * kTeamSums;
  constexpr int kOwnSums = kTeamSums / kTeamSize;
  HALOCELL_TEAM_MEMORY double terms[kTerms];
  const u32* starts = task.starts + team * kTeamSums;
  const int sums = static_cast<int>(least(kTeamSums, task.count - team * kTeamSums));
  const u32 last = starts[sums];
  double totals[kOwnSums] = {};
  for (u32 first = starts[0]; first < last; first += kTerms) {
    const u32 end = last - first < kTerms ? last : first + kTerms;
    for (int turn = 0; turn < kTerms / kTeamSize; ++turn) {
      const u32 k = turn * kTeamSize + member();
      if (first + k < end) terms[k] = task.matrices[task.sources[first + k]];
    }
    meet();
    for (int own = 0; own < kOwnSums && own * kTeamSize + member() < sums; ++own) {
      const u32* range = starts + own * kTeamSize + member();
      const u32 stop = range[1] < end ? range[1] : end;
      double total = totals[own];
      for (u32 k = range[0] > first ? range[0] : first; k < stop; ++k) total += terms[k - first];
      totals[own] = total;
    }
    meet();
  }
  for (int own = 0; own < kOwnSums && own * kTeamSize + member() < sums; ++own)
    task.sums[task.targets[team * kTeamSums + own * kTeamSize + member()]] = totals[own];
}
