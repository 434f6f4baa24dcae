#include "engine/excerpts.hpp"

#include "kernels/common/arguments.hpp"

namespace halocell::engine {
namespace {

/// A GPU's widest transfer.
constexpr Index kExcerptAlignment = 256;
constexpr std::size_t kLeastTaskBytes = 1 << 16;

kernel::CopyTask copy_of_count(kernel::u64* from, kernel::u64* to) {
  const Patch count(Box::of_size({64, 1, 1}), {});
  return kernels::copy_task(kernels::view_of(count, from), kernels::view_of(count, to), count.box());
}

/// Calls `visit(box, view)` for each piece, with a view of its store that has the grid's coordinates.
template <class Visit>
void for_each_piece(std::span<const Excerpt> excerpts, std::byte* buffer, const Visit& visit) {
  for (const Excerpt& excerpt : excerpts) {
    const kernel::View whole = kernels::view_of(excerpt.part.store, buffer);
    for (const auto& [box, shift] : excerpt.pieces) {
      kernel::View view = whole;
      view.first_word -= shift[kX] / kWordBits;
      view.first_row -= shift[kY];
      visit(box, view);
    }
  }
}

Buffer borrowed(std::byte* bytes) {
  return {bytes, [](std::byte* /*kept*/) {}};
}

}  // namespace

Excerpts::Excerpts(Block& block, const SparseLayout& layout, Index stores_at_once)
    : plan_(layout.plan()),
      block_(block),
      layout_(layout),
      stores_at_once_(stores_at_once),
      room_(round_down(block.cell_buffer_bytes() / 2, kExcerptAlignment)),
      marks_(plan_, block),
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
  batch.tasks = borrowed(tasks_.get() + used_bytes_);
  used_bytes_ += bytes.size();
  batch.count = std::ssize(tasks);
  for (const Task& task : tasks) batch.most_items = std::max<Index>(batch.most_items, items_of(task));
  return batch;
}

void Excerpts::copy_in(std::span<const Excerpt> excerpts, Index generations, std::byte* buffer) {
  const kernels::StoredCells whole = block_.stored(block_.owned());
  const kernel::View cells = block_.cells();
  const Point margin = plan_.margin(generations);
  std::vector<kernel::CopyTask> copies;
  for_each_piece(excerpts, buffer, [&](const Box& box, const kernel::View& view) {
    const Box held = Patch(box.grown(margin), plan_.format()).box().intersection(whole.store.patch.box());
    copies.push_back(kernels::copy_task(cells, view, held));
  });
  for (const Excerpt& excerpt : plan_.counts_generations() ? excerpts : excerpts.first(0)) {
    copies.push_back(copy_of_count(kernels::generation_of(whole.store, whole.buffer),
                                   kernels::generation_of(excerpt.part.store, buffer)));
  }
  block_.tasks().run(block_.stream(), upload<kernels::CopyBatch>(copies));
}

std::byte* Excerpts::step_side_by_side(const std::vector<Part>& parts, Index generations,
                                       std::array<std::byte*, 2> buffers) {
  std::vector<kernel::WallTask> tasks = wall_tasks(plan_, parts, buffers[0]);
  const Index count = std::ssize(tasks);
  if (count > 0) std::ranges::copy(wall_tasks(plan_, parts, buffers[1]), std::back_inserter(tasks));
  std::array<kernels::WallBatch, 2> walls{upload<kernels::WallBatch>(tasks)};
  walls[0].count = count;
  walls[1] = {{borrowed(walls[0].tasks.get() + count * sizeof(kernel::WallTask)), count, walls[0].most_items}};
  plan_.for_each_pass(parts, generations, Plan::Shares::kByCells, [&](const Pass& pass) {
    block_.tasks().run(block_.stream(), walls[0]);
    block_.queue_pass(pass, buffers[0], buffers[1]);
    std::swap(buffers[0], buffers[1]);
    std::swap(walls[0], walls[1]);
  });
  return buffers[0];
}

std::byte* Excerpts::step(const Arrangement& arrangement, Index generations) {
  const Index bytes = round_up(arrangement.bytes, kExcerptAlignment);
  const std::array buffers{block_.spare_buffer(), block_.spare_buffer() + bytes};
  dirty_bytes_ = std::max(dirty_bytes_, 2 * bytes);
  block_.stream().zero(buffers[0], 2 * bytes);
  copy_in(arrangement.excerpts, generations, buffers[0]);
  std::byte* results = buffers[0];
  std::vector<Part> parts;
  for (const Excerpt& excerpt : arrangement.excerpts) {
    parts.push_back(excerpt.part);
    if (std::ssize(parts) == stores_at_once_ || &excerpt == &arrangement.excerpts.back())
      results = step_side_by_side(std::exchange(parts, {}), generations, buffers);
  }
  return results;
}

void Excerpts::advance(const Arrangement& arrangement, Index generations) {
  if (arrangement.excerpts.empty()) return;
  const kernel::View cells = block_.cells();
  std::vector<kernel::CopyTask> copies;
  for_each_piece(arrangement.excerpts, step(arrangement, generations), [&](const Box& box, const kernel::View& view) {
    copies.push_back(kernels::copy_task(view, cells, box));
  });
  block_.tasks().run(block_.stream(), upload<kernels::CopyBatch>(copies));
}

kernels::MicrotileStepper::Result Excerpts::follow(std::span<const Box> restless, Index generations, bool goes_on) {
  const Box stored = block_.stored(block_.owned()).store.patch.box();
  std::vector<Box> images;
  for (const Box& box : restless.first(goes_on ? 0 : restless.size())) add_images(plan_.problem(), box, stored, images);
  const std::span memory(block_.spare_buffer(), block_.cell_buffer_bytes());
  auto result = block_.stepper().microtiles()->advance(
      {block_.cells(), stored, block_.owned(), goes_on ? std::nullopt : std::optional<std::span<const Box>>(images),
       generations, memory});
  dirty_bytes_ = std::max(dirty_bytes_, result.used_bytes);
  return result;
}

void Excerpts::look_ahead(std::span<const Box> boxes, const Quietness& quietness, Index lag) {
  const Arrangement arrangement = layout_.arrange(boxes, lag);
  if (!fits(arrangement) && boxes.size() == 1) return unseen_.push_back(boxes.front());
  if (!fits(arrangement)) {
    look_ahead(boxes.first(boxes.size() / 2), quietness, lag);
    return look_ahead(boxes.subspan(boxes.size() / 2), quietness, lag);
  }
  const kernel::View cells = block_.cells();
  std::vector<kernel::SurveyTask> tasks;
  for_each_piece(arrangement.excerpts, step(arrangement, lag), [&](const Box& box, const kernel::View& view) {
    tasks.push_back(marks_.task_for(box, cells, view, quietness));
  });
  block_.tasks().run(block_.stream(), upload<kernels::SurveyBatch>(tasks));
}

void Excerpts::survey(std::span<const Box> boxes, const Quietness& quietness, Index lag) {
  if (boxes.empty() || (!quietness.period && quietness.calm_values.empty()))
    return unseen_.assign(boxes.begin(), boxes.end());
  if (!quietness.period) {
    marks_.begin(boxes);
    const kernel::View cells = block_.cells();
    std::vector<kernel::SurveyTask> tasks(boxes.size());
    std::ranges::transform(boxes, tasks.begin(),
                           [&](const Box& box) { return marks_.task_for(box, cells, cells, quietness); });
    return block_.tasks().run(block_.stream(), upload<kernels::SurveyBatch>(tasks));
  }
  std::vector<Box> pieces;
  for (const Box& box : boxes) {
    const std::optional<std::vector<Box>> cut = layout_.cut_to_fit(box, lag, room_);
    cut ? void(pieces.insert(pieces.end(), cut->begin(), cut->end())) : unseen_.push_back(box);
  }
  if (pieces.empty()) return;
  marks_.begin(pieces);
  look_ahead(pieces, quietness, lag);
}

std::vector<Box> Excerpts::restless() {
  std::vector<Box> boxes = marks_.restless();
  boxes.insert(boxes.end(), unseen_.begin(), unseen_.end());
  unseen_.clear();
  return boxes;
}

void Excerpts::clear_up() {
  if (dirty_bytes_ > 0)
    block_.stream().copy(block_.spare_buffer(), block_.stored(block_.owned()).buffer, std::exchange(dirty_bytes_, 0));
}

}  // namespace halocell::engine
