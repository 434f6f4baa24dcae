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

void Excerpts::queue_passes(const std::vector<Part>& parts, const std::vector<Pass>& passes,
                            std::array<std::byte*, 2>& buffers) {
  std::vector<kernel::WallTask> tasks = wall_tasks(plan_, parts, buffers[0]);
  const Index count = std::ssize(tasks);
  if (count > 0) std::ranges::copy(wall_tasks(plan_, parts, buffers[1]), std::back_inserter(tasks));
  std::array<kernels::WallBatch, 2> walls{upload<kernels::WallBatch>(tasks)};
  walls[0].count = count;
  walls[1] = {{borrowed(walls[0].tasks.get() + count * sizeof(kernel::WallTask)), count, walls[0].most_items}};
  for (std::size_t i = 0; i < passes.size(); ++i) {
    block_.tasks().run(block_.stream(), walls.at(i % 2));
    block_.queue_pass(passes[i], buffers[0], buffers[1]);
    std::swap(buffers[0], buffers[1]);
  }
}

void Excerpts::step(const Arrangement& arrangement, Index generations, Index last_pass, const Stepped& then) {
  const Index bytes = round_up(arrangement.bytes, kExcerptAlignment);
  dirty_bytes_ = std::max(dirty_bytes_, 2 * bytes);
  block_.stream().zero(block_.spare_buffer(), 2 * bytes);
  std::vector<Part> parts;
  for (std::span<const Excerpt> rest = arrangement.excerpts; !rest.empty();) {
    const std::span<const Excerpt> some = rest.first(std::min<std::size_t>(stores_at_once_, rest.size()));
    rest = rest.subspan(some.size());
    parts.resize(some.size());
    std::ranges::transform(some, parts.begin(), &Excerpt::part);
    std::vector<Pass> passes = plan_.passes(parts, generations - last_pass, Plan::Shares::kByCells, last_pass);
    std::ranges::move(plan_.passes(parts, last_pass, Plan::Shares::kByCells), std::back_inserter(passes));
    std::array buffers{block_.spare_buffer(), block_.spare_buffer() + bytes};
    copy_in(some, generations, buffers[0]);
    queue_passes(parts, passes, buffers);
    then(some, buffers[0], buffers[1]);
  }
}

bool Excerpts::advance(const Arrangement& arrangement, Index generations, const Quietness& quietness, Index lag) {
  if (arrangement.excerpts.empty()) return false;
  // A GPU has kernels for few depths, and other lengths of rounds than it was given would cost it many launches.
  const bool surveys = quietness.period && plan_.device().kind != DeviceKind::kCuda &&
                       plan_.passes({arrangement.excerpts.front().part}, lag).size() == 1;
  if (surveys) {
    std::vector<Box> boxes;
    for_each_piece(arrangement.excerpts, block_.spare_buffer(),
                   [&](const Box& box, const kernel::View& /*view*/) { boxes.push_back(box); });
    marks_.begin(boxes);
  }
  const kernel::View cells = block_.cells();
  std::vector<kernel::CopyTask> copies;
  step(arrangement, generations, surveys ? lag : 0,
       [&](std::span<const Excerpt> some, std::byte* last, std::byte* before) {
         std::vector<kernel::SurveyTask> tasks;
         for_each_piece(some, last, [&](const Box& box, const kernel::View& view) {
           copies.push_back(kernels::copy_task(view, cells, box));
           kernel::View earlier = view;
           earlier.words += (before - last) / kWordBytes;
           if (surveys) tasks.push_back(marks_.task_for(box, earlier, view, quietness));
         });
         block_.tasks().run(block_.stream(), upload<kernels::SurveyBatch>(tasks));
       });
  block_.tasks().run(block_.stream(), upload<kernels::CopyBatch>(copies));
  return surveys;
}

void Excerpts::look_ahead(std::span<const Box> boxes, const Quietness& quietness, Index lag) {
  const Arrangement arrangement = layout_.arrange(boxes, lag);
  if (!fits(arrangement) && boxes.size() == 1) return unseen_.push_back(boxes.front());
  if (!fits(arrangement)) {
    look_ahead(boxes.first(boxes.size() / 2), quietness, lag);
    return look_ahead(boxes.subspan(boxes.size() / 2), quietness, lag);
  }
  const kernel::View cells = block_.cells();
  step(arrangement, lag, 0, [&](std::span<const Excerpt> some, std::byte* last, std::byte* /*before*/) {
    std::vector<kernel::SurveyTask> tasks;
    for_each_piece(some, last, [&](const Box& box, const kernel::View& view) {
      tasks.push_back(marks_.task_for(box, cells, view, quietness));
    });
    block_.tasks().run(block_.stream(), upload<kernels::SurveyBatch>(tasks));
  });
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
