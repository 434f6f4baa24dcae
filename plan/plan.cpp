#include "plan/plan.hpp"

#include <set>

#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "plan/field_shape.hpp"
#include "plan/host_shape.hpp"

namespace halocell {
namespace {

Problem checked(Problem problem) {
  check_limits(problem);
  check_period(problem);
  return problem;
}

/// Places a patch at the end of a buffer that has `bytes` so far.
Store append(Store::Buffer buffer, Index& bytes, const Patch& patch, Index tail_bytes = 0) {
  constexpr Index kAlignment = 16;  // A GPU thread's widest load.
  const Store store{buffer, bytes, patch};
  bytes += round_up(patch.bytes() + tail_bytes, kAlignment);
  return store;
}

Part append_part(const Plan& plan, BlockPlan& block, const Box& box) {
  const Patch patch(box.grown(plan.margin()), plan.format());
  if (plan.streamed() || plan.counts_generations()) block.cell_buffer_bytes += kStreamHeadBytes;
  if (plan.fields() != nullptr) return {box, append(Store::kCells, block.cell_buffer_bytes, patch)};
  const Index tail_bytes = plan.streamed()
                               ? stream_tail_bytes(plan.shape(), plan.problem().dimensions(), patch)
                               : slack_rows(plan.shape(), plan.device().kind) * patch.row_words() * kWordBytes;
  return {box, append(Store::kCells, block.cell_buffer_bytes, patch, tail_bytes)};
}

/// Moves each face that borders on another block out of the interior, unless that would leave none.
void add_strips(const Plan& plan, BlockPlan& block) {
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
    const Part& strip = block.strips.emplace_back(append_part(plan, block, face));
    block.lift.push_back({block.interior.store, strip.store, face.grown(margin)});
    block.merge.push_back({strip.store, block.interior.store, face});
  }
}

std::set<Index> peers_in(const std::vector<HaloPiece>& halo, Index block) {
  std::set<Index> peers;
  for (const HaloPiece& piece : halo) peers.insert(piece.owner);
  peers.erase(block);
  return peers;
}

void add_receive(const Plan& plan, BlockPlan& block, Index peer, const std::vector<HaloPiece>& halo) {
  const Index offset = block.receive_buffer_bytes;
  for (const HaloPiece& piece : halo) {
    if (piece.owner != peer) continue;
    const Store from = append(Store::kReceiveBuffer, block.receive_buffer_bytes, Patch(piece.box, plan.format()));
    block.unpack.push_back({from, block.interior.store, piece.box});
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

/// The sender lays a message out in the receiver's order and coordinates.
void add_send(const Plan& plan, BlockPlan& block, Index peer) {
  const Index offset = block.send_buffer_bytes;
  for (const HaloPiece& piece : plan.partition().halo(peer, plan.margin())) {
    if (piece.owner != block.index) continue;
    const Store to = append(Store::kSendBuffer, block.send_buffer_bytes, Patch(piece.box, plan.format()));
    const auto strip = std::ranges::find_if(
        block.strips, [&](const Part& part) { return part.box.contains(piece.box.shifted(piece.shift)); });
    const Part& source = strip != block.strips.end() ? *strip : block.interior;
    block.pack.push_back({source.store, to, piece.box, piece.shift});
  }
  block.sends.push_back({peer, offset, block.send_buffer_bytes - offset});
}

}  // namespace

Plan::Plan(Problem problem, const Layout& layout, DeviceDescription device)
    : problem_(checked(std::move(problem))),
      device_(std::move(device)),
      partition_(problem_, choose_split(problem_, layout)),
      overlap_(layout.overlap.value_or(true)) {
  choose_kernel(layout.shape);
  halo_depth_ = choose_halo_depth(problem_, layout, partition_, shape_, device_, needs_no_sides());
}

void Plan::choose_kernel(const std::optional<KernelShape>& wanted) {
  const Rule& rule = *problem_.rule;
  const Box block = partition_.box(0);
  format_ = problem_.format();
  if (const int bits = wanted.value_or(shape_).vector_bits; bits != 0) {
    if (device_.kind != DeviceKind::kCpu || fields() != nullptr || (bits != 128 && bits != 256) ||
        bits >= device_.vector_bits) {
      throw InputError(
          "the kernel shape's vectors must be of 128 or 256 bits, and narrower than a CPU's own; a C++ rule takes "
          "none");
    }
    device_.vector_bits = bits;
  }
  if (fields() != nullptr) {
    shape_ = wanted.value_or(default_field_shape(device_, fields()->program(), block));
    check_field_shape(shape_, device_, fields()->program());
  } else if (device_.kind == DeviceKind::kReference) {
    check_shape(wanted.value_or(shape_), device_);
  } else if (const std::optional<RowProgram> program = rule.lowering().program()) {
    shape_ = wanted ? *wanted : default_stream_shape(device_, *program, problem_, block);
    check_stream_shape(shape_, device_, rule.dimensions());
    streamed_ = std::make_shared<WordProgram>(write_out(*program, shape_.interleave, shape_.rows));
    wraps_rows_ = stream_wraps_rows(problem_, block);
  } else {
    const RuleCost cost = cost_of(rule.lowering().circuit());
    const bool gpu = device_.kind == DeviceKind::kCuda;
    shape_ = wanted.value_or(gpu ? default_cuda_shape(device_, rule.planes(), cost, block)
                                 : default_host_shape(device_, problem_, cost, block));
    check_shape(shape_, device_);
    format_.interleave = shape_.interleave;
    wraps_rows_ = !gpu && host_tile_wraps(problem_, block, shape_);
  }
}

Point Plan::margin() const {
  Point margin = problem_.reach(halo_depth_);
  if (needs_no_sides()) margin[kX] = 0;
  return margin;
}

std::optional<int> Plan::gates() const {
  if (device_.kind == DeviceKind::kReference || fields() != nullptr) return std::nullopt;
  if (!streamed_) return problem_.rule->lowering().circuit().gates();
  return static_cast<int>(ceil_div(streamed_->count(Operation::kGate), Index{shape_.interleave} * shape_.rows));
}

BlockPlan Plan::block(Index index) const {
  BlockPlan block;
  block.index = index;
  block.owned = partition_.box(index);
  block.interior = append_part(*this, block, block.owned);
  if (overlap_) add_strips(*this, block);

  const std::vector<HaloPiece> halo = partition_.halo(index, margin());
  for (const HaloPiece& piece : halo) {
    if (piece.owner == index) block.unpack.push_back(wrap_around(block, piece));
  }
  for (const Index peer : peers_in(halo, index)) {
    add_receive(*this, block, peer, halo);
    add_send(*this, block, peer);
  }
  return block;
}

std::vector<Message> Plan::receives(Index index) const {
  const std::vector<HaloPiece> halo = partition_.halo(index, margin());
  BlockPlan block;
  for (const Index peer : peers_in(halo, index)) add_receive(*this, block, peer, halo);
  return block.receives;
}

Tiling Plan::tile(const Box& region, int depth, int sharers) const {
  if (streamed_) return tile_stream(region, problem_.dimensions(), streamed_->lead, shape_, device_, sharers);
  if (fields() == nullptr)
    return tile_pass(region.grown({wraps_rows_ ? 0 : depth, 0, 0}), depth, shape_, device_, sharers);
  if (depth == 1) return tile_fields(region, shape_, device_);
  return tile_fused_fields(region, fields()->program().phase_reach() * depth, shape_, device_, sharers);
}

std::vector<Sweep> Plan::sweeps(const std::vector<Part>& parts, const Point& growth, int depth) const {
  std::vector<Sweep> all;
  for (const Part& part : parts) {
    const Box region = part.box.grown(growth).intersection(problem_.live_box());
    all.push_back({part.store, region, tile(region, depth, static_cast<int>(parts.size()))});
  }
  return all;
}

std::vector<Pass> Plan::passes(const std::vector<Part>& parts, Index generations) const {
  std::vector<Pass> passes;
  for (const int depth : pass_depths(shape_, device_.kind)) {
    const int phases = fields() != nullptr && depth == 1 ? static_cast<int>(fields()->program().phases.size()) : 1;
    while (generations >= depth) {
      generations -= depth;
      for (int phase = 0; phase < phases; ++phase) {
        Point growth = problem_.reach(generations);
        for (int later = phase + 1; later < phases; ++later) {
          for (int axis = 0; axis < problem_.dimensions(); ++axis)
            growth[axis] += fields()->program().phases[later].radius;
        }
        if (wraps_rows()) growth[kX] = 0;
        passes.push_back({depth, sweeps(parts, growth, depth), phase});
      }
    }
  }
  return passes;
}

}  // namespace halocell
