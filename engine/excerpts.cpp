#include "engine/excerpts.hpp"

#include <cstring>

#include "kernels/common/arguments.hpp"
#include "plan/walls.hpp"

namespace halocell::engine {
namespace {

/// A GPU's widest transfer.
constexpr Index kExcerptAlignment = 256;
constexpr std::size_t kLeastTaskBytes = 1 << 16;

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
      marks_(block.device()),
      tasks_(block.device()) {}

template <class Batch, class Task>
Batch Excerpts::upload(const std::vector<Task>& tasks) {
  Batch batch;
  if (tasks.empty()) return batch;
  const std::span<const std::byte> bytes = std::as_bytes(std::span(tasks));
  if (used_bytes_ + bytes.size() > host_tasks_.size()) {
    block_.stream().synchronize();
    host_tasks_.resize(std::max(kLeastTaskBytes, 2 * (used_bytes_ + bytes.size())));
    tasks_.reserve(host_tasks_.size());
    note_idle();
  }
  std::ranges::copy(bytes, &host_tasks_[used_bytes_]);
  block_.stream().copy(tasks_.get() + used_bytes_, &host_tasks_[used_bytes_], bytes.size());
  batch.tasks = Buffer(tasks_.get() + used_bytes_, [](std::byte* /*kept*/) {});
  used_bytes_ += bytes.size();
  batch.count = std::ssize(tasks);
  for (const Task& task : tasks) batch.most_items = std::max<Index>(batch.most_items, items_of(task));
  return batch;
}

bool Excerpts::fit(std::span<const Box> boxes, Index generations) const {
  Index bytes = 0;
  for (const Box& box : boxes) plan_.place_part(box, generations, bytes);
  return bytes <= room_;
}

std::byte* Excerpts::step_side_by_side(const std::vector<Part>& parts, Index generations,
                                       std::array<std::byte*, 2> buffers) {
  std::vector<kernel::WallTask> tasks = wall_tasks(plan_, parts, buffers[0]);
  const auto count = std::ssize(tasks);
  std::ranges::copy(wall_tasks(plan_, parts, buffers[1]), std::back_inserter(tasks));
  // In one upload, since a second might take the place of the first.
  std::array<kernels::WallBatch, 2> walls{upload<kernels::WallBatch>(tasks)};
  walls[1].tasks = Buffer(walls[0].tasks.get() + count * sizeof(kernel::WallTask), [](std::byte* /*kept*/) {});
  walls[0].count = walls[1].count = count;
  walls[1].most_items = walls[0].most_items;
  int from = 0;
  for (const Pass& pass : plan_.passes(parts, generations, Plan::Shares::kByCells)) {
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
    const auto end = first + std::min<Index>(layout_.parts_at_once(), stepped.parts.end() - first);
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

std::vector<Box> Excerpts::restless() {
  std::vector<Box> boxes = std::exchange(unseen_, {});
  if (!std::exchange(has_marks_, false)) return boxes;
  block_.stream().copy(host_marks_.data(), marks_.get(), host_marks_.size());
  block_.stream().synchronize();
  note_idle();
  // Longer rows of tiles could not be parted where that pays.
  constexpr Index kMaxTilesInBox = 4;
  const std::byte* first = host_marks_.data();
  const std::byte* end = first + host_marks_.size();
  for (const std::byte* at = first; (at = static_cast<const std::byte*>(std::memchr(at, 1, end - at))) != nullptr;) {
    const Index column = (at - first) % layout_.tiles()[kX];
    const Index most = std::min(kMaxTilesInBox - column % kMaxTilesInBox, layout_.tiles()[kX] - column);
    const Index count = std::find(at, at + most, std::byte{0}) - at;
    boxes.push_back(layout_.tile_box(at - first, count));
    at += count;
  }
  return boxes;
}

void Excerpts::survey(std::span<const Box> boxes, const Quietness& quietness, Index lag) {
  has_marks_ = !boxes.empty() && (quietness.period || !quietness.calm_values.empty());
  if (!has_marks_) return unseen_.assign(boxes.begin(), boxes.end());
  host_marks_.resize(Box::of_size(layout_.tiles()).cells());
  block_.stream().zero(marks_.reserve(host_marks_.size()), host_marks_.size());
  std::vector<kernel::SurveyTask> tasks;
  std::vector<Box> batch;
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
    if (!pieces) unseen_.push_back(box);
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
}

void Excerpts::clear_up() {
  if (dirty_bytes_ > 0)
    block_.stream().copy(block_.spare_buffer(), block_.stored(block_.owned()).buffer, std::exchange(dirty_bytes_, 0));
}

}  // namespace halocell::engine
