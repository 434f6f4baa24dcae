#include "plan/plan.hpp"

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/walls.hpp"

namespace halocell {
namespace {

Problem checked(Problem problem) {
  check_limits(problem);
  check_period(problem);
  check_walls(problem);
  return problem;
}

/// Places a patch at the end of a buffer that has `bytes` so far.
Store append(Store::Buffer buffer, Index& bytes, const Patch& patch, Index tail_bytes = 0) {
  constexpr Index kAlignment = 16;  // A GPU thread's widest load.
  const Store store{buffer, bytes, patch};
  bytes += round_up(patch.bytes() + tail_bytes, kAlignment);
  return store;
}

/// With the slice that stands for a constant edge along z, among stacked replicas.
Box with_ghosts(const Plan& plan, const Box& box, Index generations) {
  Box all = box.grown(plan.margin(generations));
  if (plan.problem().is_stacked()) --all.low[kZ];
  return all;
}

/// Moves each face that borders on another block out of the interior, unless that would leave none.
void add_shell(const Plan& plan, BlockPlan& block) {
  const Point margin = plan.margin();
  const Box live = plan.problem().live_box();
  Box interior = block.owned;
  std::vector<Box> faces;
  for (int axis = 0; axis < kAxes; ++axis) {
    if (plan.partition().split()[axis] == 1 || margin[axis] == 0) continue;
    if (block.owned.low[axis] > live.low[axis]) {
      faces.emplace_back(block.owned).high[axis] = interior.low[axis] += margin[axis];
    }
    if (block.owned.high[axis] < live.high[axis]) {
      faces.emplace_back(block.owned).low[axis] = interior.high[axis] -= margin[axis];
    }
  }
  if (interior.empty()) return;
  block.interior.box = interior;
  for (const Box& face : faces) {
    const Part& slab = block.shell.emplace_back(plan.place_part(face, plan.halo_depth(), block.cell_buffer_bytes));
    block.copy_in.push_back({block.interior.store, slab.store, with_ghosts(plan, face, plan.halo_depth())});
    block.copy_out.push_back({slab.store, block.interior.store, face});
  }
}

/// Where a block's ghost cells come from.
struct Halo {
  std::vector<HaloPiece> pieces;
  std::vector<SeamPiece> seams;
};

Halo halo_of(const Plan& plan, Index block) {
  return {plan.partition().halo(block, plan.margin()),
          seam_pieces(plan.problem(), plan.partition(), block, plan.margin())};
}

std::set<Index> peers_in(const Halo& halo, Index block) {
  std::set<Index> peers;
  for (const HaloPiece& piece : halo.pieces) peers.insert(piece.owner);
  for (const SeamPiece& piece : halo.seams) peers.insert(piece.owner);
  peers.erase(block);
  return peers;
}

void add_receive(const Plan& plan, BlockPlan& block, Index peer, const Halo& halo) {
  const Index offset = block.receive_buffer_bytes;
  for (const HaloPiece& piece : halo.pieces) {
    if (piece.owner != peer) continue;
    const Store from = append(Store::kReceiveBuffer, block.receive_buffer_bytes, Patch(piece.box, plan.format()));
    block.unpack.push_back({from, block.interior.store, piece.box});
  }
  for (const SeamPiece& piece : halo.seams) {
    if (piece.owner != peer) continue;
    const Patch patch(piece.source(), plan.format());
    block.seams.push_back({append(Store::kReceiveBuffer, block.receive_buffer_bytes, patch), piece});
  }
  block.receives.push_back({peer, offset, block.receive_buffer_bytes - offset});
}

/// Where a block is its own neighbour across whole runs, the copy takes whole runs too, which is far quicker.
Copy wrap_around(const BlockPlan& block, const HaloPiece& piece) {
  const Store& store = block.interior.store;
  const Box widened = Patch(piece.box, store.patch.format()).box();
  const bool aligned =
      piece.shift[kX] % store.patch.format().run_cells() == 0 && block.owned.contains(widened.shifted(piece.shift));
  return {store, store, aligned ? widened : piece.box, piece.shift};
}

/// The sender lays a message out in the receiver's order and coordinates. The receiver turns a seam's cells.
void add_send(const Plan& plan, BlockPlan& block, Index peer) {
  const Index offset = block.send_buffer_bytes;
  const Halo halo = halo_of(plan, peer);
  for (const HaloPiece& piece : halo.pieces) {
    if (piece.owner != block.index) continue;
    const Store to = append(Store::kSendBuffer, block.send_buffer_bytes, Patch(piece.box, plan.format()));
    const auto slab = std::ranges::find_if(
        block.shell, [&](const Part& part) { return part.box.contains(piece.box.shifted(piece.shift)); });
    const Part& source = slab != block.shell.end() ? *slab : block.interior;
    block.pack.push_back({source.store, to, piece.box, piece.shift});
  }
  for (const SeamPiece& piece : halo.seams) {
    if (piece.owner != block.index) continue;
    const Store to = append(Store::kSendBuffer, block.send_buffer_bytes, Patch(piece.source(), plan.format()));
    block.pack.push_back({block.interior.store, to, piece.source()});
  }
  block.sends.push_back({peer, offset, block.send_buffer_bytes - offset});
}

}  // namespace

Plan::Plan(Problem problem, const Layout& layout, DeviceDescription device)
    : problem_(checked(std::move(problem))),
      device_(std::move(device)),
      partition_(problem_, choose_split(problem_, layout), layout.cuts),
      overlap_(layout.overlap.value_or(true) && !problem_.has_seams()) {
  if (const int bits = layout.config.value_or(KernelConfig{}).vector_bits;
      bits != 0 && device_.kind != DeviceKind::kCuda) {
    if (device_.kind != DeviceKind::kCpu || (bits != 128 && bits != 256) || bits >= device_.vector_bits) {
      throw InputError("the kernel config's vectors must be of 128 or 256 bits, and narrower than a CPU's own");
    }
    device_.vector_bits = bits;
  }
  kernel_ = choose_kernel({problem_, device_, partition_.largest(), layout.config, layout.as_fields});
  if (problem_.steps_singly() && kernel_->config().fused_steps > 1)
    kernel_ =
        choose_kernel({problem_, device_, partition_.largest(), kernel_->unfused_config(*this), layout.as_fields});
  config_ = kernel_->config();
  storage_ = kernel_->storage();
  if (device_.kind == DeviceKind::kCuda && config_.vector_bits > 0 && !storage_.stays_on_chip)
    throw InputError("for this rule, the kernel config needs 4 numbers on a GPU");
  format_ = storage_.bit_planes > 0 ? CellFormat{storage_.bit_planes}
            : fields() != nullptr   ? narrowed_format(fields()->fields())
                                    : problem_.format();
  format_.interleave = storage_.interleave;
  halo_depth_ = choose_halo_depth(problem_, layout, partition_, config_, format_, device_, storage_);
  if (problem_.has_seams()) halo_depth_ = 1;
}

std::string Plan::describe_kernel() const {
  if (const std::optional<ir::Obstacle> obstacle = kernel_->obstacle(*this)) {
    return fmt::format("{}, a cell at a time, since {} {}", kernel_->name(), fields()->place_of(obstacle->line),
                       obstacle->cause);
  }
  return fmt::format("{}{}", kernel_->name(),
                     gates() ? fmt::format(", {} for 32 cells", counted(*gates(), "gate")) : "");
}

Point Plan::margin(Index generations) const {
  Point margin = problem_.reach(generations);
  if (!storage_.needs_side_margins) margin[kX] = 0;
  return margin;
}

Part Plan::place_part(const Box& box, Index generations, Index& bytes) const {
  const Patch patch(with_ghosts(*this, box, generations), format_);
  if (storage_.reads_head || counts_generations()) bytes += kStoreHeadBytes;
  return {box, append(Store::kCells, bytes, patch, kernel_->tail_bytes(*this, patch))};
}

BlockPlan Plan::block(Index index) const {
  BlockPlan block;
  block.index = index;
  block.owned = partition_.box(index);
  block.interior = place_part(block.owned, halo_depth_, block.cell_buffer_bytes);
  block.layers = LayerStore(problem_, block.owned, margin());
  if (overlap_) add_shell(*this, block);

  const Halo halo = halo_of(*this, index);
  for (const HaloPiece& piece : halo.pieces) {
    if (piece.owner == index) block.unpack.push_back(wrap_around(block, piece));
  }
  for (const SeamPiece& piece : halo.seams) {
    if (piece.owner == index) block.seams.push_back({block.interior.store, piece});
  }
  for (const Index peer : peers_in(halo, index)) {
    add_receive(*this, block, peer, halo);
    add_send(*this, block, peer);
  }
  return block;
}

std::vector<Message> Plan::receives(Index index) const {
  const Halo halo = halo_of(*this, index);
  BlockPlan block;
  for (const Index peer : peers_in(halo, index)) add_receive(*this, block, peer, halo);
  return block.receives;
}

std::vector<Sweep> Plan::sweeps(const std::vector<Part>& parts, const Point& growth, int depth, Shares shares) const {
  constexpr double kMaxSharers = 1024;
  double cells = 0;
  for (const Part& part : parts) cells += real(part.box.cells());
  const Box live = problem_.live_box();
  std::vector<Sweep> all;
  all.reserve(parts.size());
  for (const Part& part : parts) {
    const Box region = part.box.grown(growth).intersection(live);
    const double sharers =
        shares == Shares::kEqual ? real(std::ssize(parts)) : std::min(cells / real(part.box.cells()), kMaxSharers);
    all.push_back({part.store, region, kernel_->tile(*this, region, depth, static_cast<int>(std::ceil(sharers)))});
  }
  return all;
}

std::vector<Pass> Plan::passes(const std::vector<Part>& parts, Index generations) const {
  std::vector<Pass> passes;
  for_each_pass(parts, generations, Shares::kEqual, [&](Pass pass) { passes.push_back(std::move(pass)); });
  return passes;
}

void Plan::for_each_pass(const std::vector<Part>& parts, Index generations, Shares shares,
                         const std::function<void(Pass)>& take) const {
  for (const int depth : kernel_->depths(device_.kind)) {
    const std::vector<Index> margins = kernel_->phase_margins(depth);
    while (generations >= depth) {
      generations -= depth;
      for (int phase = 0; phase < std::ssize(margins); ++phase) {
        Point growth = problem_.reach(generations);
        for (int axis = 0; axis < problem_.ghost_axes(); ++axis) growth[axis] += margins[phase];
        if (storage_.wraps_rows) growth[kX] = 0;
        take({depth, sweeps(parts, growth, depth, shares), phase});
      }
    }
  }
}

}  // namespace halocell
