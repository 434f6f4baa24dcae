#include "engine/excerpts.hpp"

#include <cstring>

#include "kernels/common/arguments.hpp"
#include "plan/walls.hpp"

namespace halocell::engine {
namespace {

/// A GPU's widest transfer.
constexpr Index kExcerptAlignment = 256;

kernel::CopyTask copy_of_count(kernel::u64* from, kernel::u64* to) {
  const Patch count(Box::of_size({64, 1, 1}), {});
  return kernels::copy_task(kernels::view_of(count, from), kernels::view_of(count, to), count.box());
}

}  // namespace

Excerpts::Excerpts(const Plan& plan, Block& block, const SparseLayout& layout)
    : plan_(plan),
      block_(block),
      layout_(layout),
      room_(round_down(block.cell_buffer_bytes() / 2, kExcerptAlignment)),
      marks_(block.device()) {}

template <class Batch, class Task>
Batch Excerpts::upload(const std::vector<Task>& tasks) {
  Batch batch;
  if (tasks.empty()) return batch;
  if (used_uploads_ == uploads_.size()) uploads_.emplace_back(Scratch(block_.device()), 0);
  auto& [there, here] = uploads_[used_uploads_++];
  const std::span<const std::byte> bytes = std::as_bytes(std::span(tasks));
  here.assign(bytes.begin(), bytes.end());
  block_.stream().copy(there.reserve(std::bit_ceil(std::max<std::size_t>(bytes.size(), 4096))), here.data(),
                       bytes.size());
  batch.tasks = Buffer(there.get(), [](std::byte* /*kept*/) {});
  batch.count = std::ssize(tasks);
  for (const Task& task : tasks) batch.most_items = std::max<Index>(batch.most_items, items_of(task));
  return batch;
}

void Excerpts::wait() {
  block_.stream().synchronize();
  used_uploads_ = 0;
}

bool Excerpts::fit(std::span<const Box> boxes, Index generations) const {
  Index bytes = 0;
  for (const Box& box : boxes) plan_.place_part(box, generations, bytes);
  return bytes <= room_;
}

std::byte* Excerpts::step_side_by_side(const std::vector<Part>& parts, Index generations,
                                       std::array<std::byte*, 2> buffers) {
  std::array<kernels::WallBatch, 2> walls;
  for (const int side : {0, 1}) walls[side] = upload<kernels::WallBatch>(wall_tasks(plan_, parts, buffers[side]));
  int from = 0;
  for (const Pass& pass : plan_.passes(parts, generations)) {
    block_.tasks().run(block_.stream(), walls[from]);
    block_.queue_pass(pass, buffers[from], buffers[1 - from]);
    from = 1 - from;
  }
  return buffers[from];
}

Excerpts::Stepped Excerpts::step(std::span<const Box> boxes, Index generations) {
  Stepped stepped{{}, block_.spare_buffer()};
  Index bytes = 0;
  for (const Box& box : boxes) stepped.parts.push_back(plan_.place_part(box, generations, bytes));
  bytes = round_up(bytes, kExcerptAlignment);
  const std::array buffers{stepped.buffer, stepped.buffer + bytes};
  dirty_bytes_ = std::max(dirty_bytes_, 2 * bytes);
  block_.stream().zero(buffers[0], 2 * bytes);

  const kernels::StoredCells whole = block_.stored(block_.owned());
  std::vector<kernel::CopyTask> copies;
  for (const auto& [box, store] : stepped.parts) {
    Box held = store.patch.box().intersection(whole.store.patch.box());
    // The slice before stacked replicas stands for their edge, and is no replica's.
    if (plan_.problem().is_stacked()) held.low[kZ] = box.low[kZ];
    copies.push_back(kernels::copy_task(block_.cells(), kernels::view_of(store, buffers[0]), held));
    if (!plan_.counts_generations()) continue;
    copies.push_back(
        copy_of_count(kernels::generation_of(whole.store, whole.buffer), kernels::generation_of(store, buffers[0])));
  }
  block_.tasks().run(block_.stream(), upload<kernels::CopyBatch>(copies));
  for (auto first = stepped.parts.begin(); first != stepped.parts.end();) {
    const auto end = first + std::min<Index>(SparseLayout::kPartsAtOnce, stepped.parts.end() - first);
    stepped.buffer = step_side_by_side({std::exchange(first, end), end}, generations, buffers);
  }
  return stepped;
}

void Excerpts::advance(std::span<const Box> boxes, Index generations) {
  if (boxes.empty()) return;
  const Stepped stepped = step(boxes, generations);
  std::vector<kernel::CopyTask> copies;
  copies.reserve(boxes.size());
  for (const auto& [box, store] : stepped.parts)
    copies.push_back(kernels::copy_task(kernels::view_of(store, stepped.buffer), block_.cells(), box));
  block_.tasks().run(block_.stream(), upload<kernels::CopyBatch>(copies));
  wait();
}

kernel::SurveyTask Excerpts::survey_of(const Box& box, const kernel::View& later, const Quietness& quietness) const {
  static_assert(Quietness::kMaxCalmValues <= kernel::SurveyTask::kMaxCalm);
  const FieldRule* fields = plan_.fields();
  kernel::SurveyTask task{.cells = block_.cells(),
                          .later = later,
                          .box = kernels::cuboid_of(box),
                          .marks = reinterpret_cast<unsigned char*>(marks_.get()),
                          .origin = kernels::triple_of(layout_.origin()),
                          .tile = kernels::triple_of(layout_.tile()),
                          .tiles = kernels::triple_of(layout_.tiles()),
                          .calm_count = static_cast<int>(quietness.calm_values.size()),
                          .calm_planes = later.planes};
  if (fields != nullptr && !later.whole_words) task.calm_planes = fields->fields().front().planes();
  std::ranges::copy(quietness.calm_values, std::begin(task.calm));
  return task;
}

std::vector<Box> Excerpts::marked_tiles() {
  block_.stream().copy(host_marks_.data(), marks_.get(), host_marks_.size());
  wait();
  std::vector<Box> tiles;
  const std::byte* end = host_marks_.data() + host_marks_.size();
  for (const std::byte* at = host_marks_.data();
       (at = static_cast<const std::byte*>(std::memchr(at, 1, end - at))) != nullptr; ++at) {
    tiles.push_back(layout_.tile_box(at - host_marks_.data()));
  }
  return tiles;
}

std::vector<Box> Excerpts::survey(std::span<const Box> boxes, const Quietness& quietness, Index lag) {
  if (boxes.empty() || (!quietness.period && quietness.calm_values.empty())) return {boxes.begin(), boxes.end()};
  host_marks_.resize(Box::of_size(layout_.tiles()).cells());
  block_.stream().zero(marks_.reserve(host_marks_.size()), host_marks_.size());
  std::vector<kernel::SurveyTask> tasks;
  std::vector<Box> batch;
  std::vector<Box> unseen;
  const auto look = [&] {
    const Stepped stepped = batch.empty() ? Stepped{} : step(std::exchange(batch, {}), lag);
    for (const auto& [box, store] : stepped.parts)
      tasks.push_back(survey_of(box, kernels::view_of(store, stepped.buffer), quietness));
    block_.tasks().run(block_.stream(), upload<kernels::SurveyBatch>(std::exchange(tasks, {})));
  };
  Index bytes = 0;
  for (const Box& box : boxes) {
    if (!quietness.period) {
      tasks.push_back(survey_of(box, block_.cells(), quietness));
      continue;
    }
    const std::optional<std::vector<Box>> pieces = layout_.cut_to_fit(box, lag, room_);
    if (!pieces) unseen.push_back(box);
    for (const Box& piece : pieces.value_or(std::vector<Box>{})) {
      plan_.place_part(piece, lag, bytes);
      if (bytes > room_) {
        look();
        plan_.place_part(piece, lag, bytes = 0);
      }
      batch.push_back(piece);
    }
  }
  look();
  std::vector<Box> restless = marked_tiles();
  restless.insert(restless.end(), unseen.begin(), unseen.end());
  return restless;
}

void Excerpts::clear_up() {
  if (dirty_bytes_ > 0)
    block_.stream().copy(block_.spare_buffer(), block_.stored(block_.owned()).buffer, std::exchange(dirty_bytes_, 0));
}

}  // namespace halocell::engine
