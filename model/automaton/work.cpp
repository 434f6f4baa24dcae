#include "model/automaton/work.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/box.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/walls.hpp"

namespace halocell::model {
namespace {

std::vector<PassWork> count_passes(const Plan& plan, const std::vector<Part>& parts, Index generations) {
  std::vector<PassWork> works;
  for (const Pass& pass : plan.passes(parts, generations)) works.push_back(plan.kernel().count(plan, pass));
  return works;
}

/// The block in this slot of each axis, or in the last.
Index block_at(const Point& split, const Point& slots) {
  Index index = 0;
  for (int axis = kAxes - 1; axis >= 0; --axis) index = index * split[axis] + std::min(slots[axis], split[axis] - 1);
  return index;
}

/// One direction of the port of the node that starts at block `first`.
struct PortLoad {
  Index first = 0;
  bool outward = false;
  /// In each row of cells, of the margins that pass between the node and the blocks to its left and right.
  Index runs = 0;
};

PortLoad sideways_load(const Plan& plan, Index first, Index blocks_per_node, bool outward) {
  const Partition& partition = plan.partition();
  const Index across = partition.split()[kX];
  const Index width = plan.problem().size[kX];
  const Index margin = plan.margin()[kX];
  const Index last = std::min(first + blocks_per_node, partition.blocks()) - 1;
  const bool wraps = plan.problem().wraps(kX);
  const auto runs_from = [&](Index x) {
    return Patch(Box::rectangle(x, 0, margin, 1), plan.format()).row_words() / plan.format().interleave;
  };
  PortLoad load{first, outward};
  // Whole rows of blocks between the first and the last have no such neighbours.
  for (const Index row : std::set{round_down(first, across), round_down(last, across)}) {
    const Index low = partition.box(std::max(first, row)).low[kX];
    const Index high = partition.box(std::min(last, row + across - 1)).high[kX];
    if (high - low == width) continue;
    // A message is laid out in its receiver's coordinates.
    if (wraps || low > 0) load.runs += runs_from(outward ? (low > 0 ? low : width) : low - margin);
    if (wraps || high < width) load.runs += runs_from(outward ? high % width - margin : high);
  }
  return load;
}

/// Away from dead edges, nodes differ only at their sides: one may lie astride two rows of blocks, and a margin that
/// straddles two runs travels as both.
PortLoad busiest_port(const Plan& plan, Index blocks_per_node) {
  constexpr Index kMaxNeighbours = 26;
  constexpr Index kMaxNodes = 128;  // By then the edges have fallen at every place in a run.
  const Point& split = plan.partition().split();
  const Index middle_row = block_at(split, {0, split[kY] / 2, split[kZ] / 2});
  PortLoad busiest =
      sideways_load(plan, round_down(middle_row + split[kX] / 2, blocks_per_node), blocks_per_node, false);
  // A margin that reaches past the next block is mostly whole runs, and what its block sends is slow to plan.
  if (split[kX] == 1 || plan.partition().most_halo_pieces(plan.margin()) > kMaxNeighbours) return busiest;
  const Index start = round_down(middle_row, blocks_per_node);
  const Index end = std::min(std::max(middle_row + split[kX], plan.partition().blocks() - split[kX]),
                             start + kMaxNodes * blocks_per_node);
  for (const bool outward : {false, true}) {
    for (Index first = start; first + blocks_per_node <= end; first += blocks_per_node) {
      const PortLoad load = sideways_load(plan, first, blocks_per_node, outward);
      if (load.runs > busiest.runs) busiest = load;
    }
  }
  return busiest;
}

/// In no unit. It only has to tell blocks of one plan apart.
double weight_of(const BlockWork& block) {
  double weight = 0;
  for (const StageWork* stage : {&block.before, &block.during, &block.after}) {
    for (const PassWork& pass : stage->passes) weight += pass.cells * pass.generations / kWordBits;
    for (const CopyWork& copies : stage->copies) weight += 4 * copies.whole_runs + 16 * copies.partial_runs;
  }
  return weight;
}

std::string probe_key_of(const Plan& plan, const RunWork& work) {
  const Problem& problem = plan.problem();
  const RoundWork& round = work.rounds.back().work;
  const BlockWork& block = round.block;
  const std::string counts = fmt::format("{} {:.0f} {:.0f} {}", problem.rule->identity(), weight_of(block), block.bytes,
                                         problem.shared_parameters().size());
  return fmt::format("{} on {} {} of {}: {} {} block, depth {} of {}{}, {} x {} processors, {:.8}",
                     problem.rule->name(), plan.kernel().name(), format_config(plan.config()), HALOCELL_VERSION,
                     format_extents(plan.partition().box(round.busiest).size(), kAxes), problem.boundary_name(),
                     round.generations, plan.halo_depth(), block.during.passes.empty() ? "" : ", overlap",
                     work.sharers(), plan.device().processors, digest(counts));
}

}  // namespace

Route route_between(const Placement& placement, DeviceKind kind, Index a, Index b) {
  const auto same = [&](Index group) { return a / group == b / group; };
  const TransportKind transport = same(placement.devices_per_rank) ? placement.within_rank : placement.between_ranks;
  if (kind == DeviceKind::kCuda && same(placement.slices)) return {transport, Locality::kGpu};
  return {transport, same(placement.devices_per_node()) ? Locality::kNode : Locality::kNetwork};
}

std::optional<CopyWork> count_copies(const std::vector<Copy>& copies, const DeviceDescription& device) {
  if (copies.empty()) return std::nullopt;
  const CellFormat format = copies.front().to.patch.format();
  // Whole words are copied one by one.
  const Index run = format.whole_words ? 1 : format.run_cells();
  const double plane_cell_bytes = real(format.cell_bits()) / format.planes / 8;
  // A GPU loads the plain words of several planes together, and each after the first then takes a third as long.
  const bool loads_together = device.kind == DeviceKind::kCuda && format.interleave == 1 && !format.is_narrow();
  const double waited_share = loads_together ? (format.planes + 2) / (3.0 * format.planes) : 1;
  CopyWork work;
  for (const Copy& copy : copies) {
    const Box& box = copy.box;
    const Index runs = (round_up(box.high[kX], run) - round_down(box.low[kX], run)) / run;
    const Index inner = std::max<Index>(round_down(box.high[kX], run) - round_up(box.low[kX], run), 0) / run;
    const Index whole = copy.shift[kX] % run == 0 ? inner : 0;
    const Index groups = ceil_div(box.extent(kY) * box.extent(kZ), host_group_rows(runs));
    const Index threads = device.kind == DeviceKind::kCuda ? 1 : std::min<Index>(groups, device.processors);
    const double rows =
        real(box.extent(kY) * box.extent(kZ)) * real(ceil_div(groups, threads)) / real(groups) * format.planes;
    work.copies += 1;
    work.forks += threads > 1 ? 1 : 0;
    work.rows += rows;
    for (const Store* store : {&copy.from, &copy.to}) {
      constexpr double kLineBytes = 128;
      constexpr double kPageLines = 4;
      // Rows that lie a few lines apart still share a page of memory.
      const double gap_lines = real(store->patch.box().extent(kX) - runs * run) * plane_cell_bytes / kLineBytes;
      work.scattered_rows += rows * std::min(gap_lines / kPageLines, 1.0);
    }
    work.whole_runs += rows * real(whole) * waited_share;
    work.partial_runs += rows * real(runs - whole);
    work.bytes += rows * real(runs) * real(run) * plane_cell_bytes * 2;
  }
  return work;
}

BlockWork count_block(const Plan& plan, Index index, Index generations) {
  const BlockPlan block = plan.block(index);
  BlockWork work{.owned_cells = real(block.owned.cells()), .bytes = real(block.bytes())};
  StageWork& with_interior = block.shell.empty() ? work.before : work.during;
  with_interior.passes = count_passes(plan, {block.interior}, generations);
  if (!block.shell.empty()) work.before.passes = count_passes(plan, block.shell, generations);
  const auto add = [&](const std::vector<Copy>& copies, StageWork& stage) {
    if (const std::optional<CopyWork> counted = count_copies(copies, plan.device())) stage.copies.push_back(*counted);
  };
  add(block.copy_in, work.before);
  add(block.pack, work.before);
  add(block.copy_out, work.during);
  add(block.unpack, work.after);
  std::vector<Copy> seams(block.seams.size());
  std::ranges::transform(block.seams, seams.begin(), [&](const SeamFill& fill) {
    return Copy{block.interior.store, block.interior.store, fill.piece.ghosts};
  });
  add(seams, work.after);
  const auto add_between_passes = [&](const std::vector<Part>& parts, StageWork& stage, std::size_t fills) {
    std::vector<Copy> copies;
    for (const WallFill& fill : wall_fills(plan, parts)) copies.push_back({fill.store, fill.store, fill.box});
    if (const std::optional<CopyWork> walls = count_copies(copies, plan.device()))
      stage.copies.insert(stage.copies.end(), fills, *walls);
    if (!plan.problem().schedules.empty()) stage.copies.insert(stage.copies.end(), generations, {.copies = 1});
  };
  add_between_passes({{block.owned, block.interior.store}}, with_interior, with_interior.passes.size());
  if (!block.shell.empty())
    add_between_passes(block.shell, work.before, std::max<std::size_t>(work.before.passes.size(), 1) - 1);
  return work;
}

std::set<Index> typical_blocks(const Partition& partition) {
  return {0, block_at(partition.split(), {1, 1, 1}), partition.blocks() - 1};
}

RoundWork count_round(const Plan& plan, const Placement& placement, Index generations) {
  constexpr double kMaxCountedPieces = 3e5;
  const Partition& partition = plan.partition();
  const Index pieces = partition.most_halo_pieces(plan.margin());
  const Index lists = std::min(pieces, partition.blocks()) + placement.devices_per_node();
  if (real(pieces) * real(lists) > kMaxCountedPieces) {
    if (placement.devices_per_node() > pieces * pieces) {
      throw InputError("{} devices on one node are too many to forecast", placement.devices_per_node());
    }
    throw InputError("halos of up to {} pieces are too many to forecast: use a smaller --halo-depth", pieces);
  }

  RoundWork work{.generations = generations, .full = generations == plan.halo_depth()};
  for (const Index index : typical_blocks(partition)) {
    BlockWork block = count_block(plan, index, generations);
    if (index > 0 && weight_of(block) <= weight_of(work.block)) continue;
    work.busiest = index;
    work.block = std::move(block);
  }
  work.is_joined = work.full && joins_rounds(plan.device().kind, placement.ranks, placement.devices_per_rank,
                                             placement.within_rank, placement.graphs);
  const PortLoad port = busiest_port(plan, placement.devices_per_node());
  const Index first = port.first;
  for (Index index = first; index < std::min(first + placement.devices_per_node(), partition.blocks()); ++index) {
    std::vector<RoutedMessage>& messages = work.messages.emplace_back();
    for (const Message& message : port.outward ? plan.block(index).sends : plan.receives(index)) {
      messages.push_back({route_between(placement, plan.device().kind, index, message.peer), real(message.bytes),
                          message.peer - index});
      messages.back().route.in_graph = work.is_joined;
    }
  }
  return work;
}

RunWork count_run(const Plan& plan, const Job& job) {
  const Index steps = job.problem.steps;
  RunWork work{plan.device(), plan.config(), plan.format().planes, rule_keys(plan), plan.kernel().cost(plan),
               job.placement};

  std::map<Index, Index> rounds_by_length;
  const auto add_stretches = [&](Index count, Index length) {
    if (count == 0 || length == 0) return;
    work.stretches += count;
    rounds_by_length[plan.halo_depth()] += count * (length / plan.halo_depth());
    rounds_by_length[length % plan.halo_depth()] += count;
  };
  const Index stretch = job.overheads.stats_every > 0 ? job.overheads.stats_every : std::max<Index>(steps, 1);
  add_stretches(steps / stretch, stretch);
  add_stretches(1, steps % stretch);
  for (const auto& [length, rounds] : rounds_by_length) {
    if (length > 0 && rounds > 0) work.rounds.push_back({rounds, count_round(plan, job.placement, length)});
  }
  if (!work.rounds.empty()) work.probe_key = probe_key_of(plan, work);
  return work;
}

}  // namespace halocell::model
