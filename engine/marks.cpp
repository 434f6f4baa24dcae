#include "engine/marks.hpp"

#include "kernels/common/arguments.hpp"

namespace halocell::engine {

Marks::Marks(const Plan& plan, Block& block)
    : plan_(plan),
      block_(block),
      run_(plan.format().whole_words ? 32 : plan.format().run_cells()),
      marks_(block.device()) {}

Point Marks::tiles_over(const Box& box) const {
  return {((box.high[kX] - 1 - left_of(box)) >> width_shift_) + 1, ((box.extent(kY) - 1) >> height_shift_) + 1,
          box.extent(kZ) == 1 ? 1 : ceil_div(box.extent(kZ), depth_)};
}

void Marks::begin(std::span<const Box> boxes) {
  const Problem& problem = plan_.problem();
  const bool is_gpu = plan_.device().kind == DeviceKind::kCuda;
  const bool is_solid = problem.dimensions() == kAxes;
  // The host looks through them all, while a GPU waits.
  const Index most = std::max<Index>(is_gpu ? 1 << 13 : 1 << 18, 4 * std::ssize(boxes));
  width_shift_ = std::countr_zero(static_cast<std::uint64_t>(run_));
  height_shift_ = is_solid ? 5 : is_gpu ? 7 : 6;
  depth_ = problem.replicas ? problem.replica_depth() : 8;
  Index count = 0;
  for (;;) {
    count = 0;
    Point longest{};
    for (const Box& box : boxes) {
      const Point tiles = tiles_over(box);
      count += Box::of_size(tiles).cells();
      for (int axis = 0; axis < problem.ghost_axes(); ++axis) longest[axis] = std::max(longest[axis], tiles[axis]);
    }
    if (count <= most || std::ranges::max(longest) <= 1) break;
    if (longest[kZ] > 1 && (depth_ < 1 << height_shift_ || longest[kX] * longest[kY] == 1)) {
      depth_ *= 2;
    } else {
      ++(longest[kY] <= 1 || (longest[kX] > 1 && width_shift_ < height_shift_) ? width_shift_ : height_shift_);
    }
  }
  boxes_.clear();
  used_ = 0;
  const std::size_t bytes = count * sizeof(std::uint64_t);
  block_.stream().zero(marks_.reserve(std::bit_ceil(std::max<std::size_t>(bytes, 1 << 16))), bytes);
}

kernel::SurveyTask Marks::task_for(const Box& box, const kernel::View& cells, const kernel::View& later,
                                   const Quietness& quietness) {
  static_assert(Quietness::kMaxCalmValues <= kernel::SurveyTask::kMaxCalm);
  const FieldRule* fields = plan_.fields();
  kernel::SurveyTask task{.cells = cells,
                          .later = later,
                          .box = kernels::cuboid_of(box),
                          .marks = reinterpret_cast<kernel::u64*>(marks_.get()) + used_,
                          .left = left_of(box),
                          .width_shift = width_shift_,
                          .height_shift = height_shift_,
                          .depth = depth_,
                          .calm_count = static_cast<int>(quietness.calm_values.size()),
                          .calm_planes = later.planes};
  if (fields != nullptr && !later.whole_words) task.calm_planes = fields->fields().front().planes();
  std::ranges::copy(quietness.calm_values, std::begin(task.calm));
  boxes_.push_back(box);
  used_ += Box::of_size(tiles_over(box)).cells();
  return task;
}

std::vector<Box> Marks::restless() {
  if (boxes_.empty()) return {};
  host_marks_.resize(used_);
  block_.stream().copy(host_marks_.data(), marks_.get(), used_ * sizeof(std::uint64_t));
  block_.stream().synchronize();
  std::vector<Box> found;
  auto mark = host_marks_.begin();
  for (const Box& box : boxes_) {
    for_each_point(Box::of_size(tiles_over(box)), [&](const Point& tile) {
      const auto columns = static_cast<std::uint32_t>(*mark);
      const auto rows = static_cast<std::uint32_t>(*mark++ >> 32);
      if (columns == 0) return;
      const auto at = [&](Index column, Index row, Index slice) {
        return Point{left_of(box) + ((32 * tile[kX] + column) << (width_shift_ - 5)),
                     box.low[kY] + ((32 * tile[kY] + row) << (height_shift_ - 5)),
                     box.low[kZ] + (tile[kZ] + slice) * depth_};
      };
      const Box marked{at(std::countr_zero(columns), std::countr_zero(rows), 0),
                       at(std::bit_width(columns), std::bit_width(rows), 1)};
      found.push_back(marked.intersection(box));
    });
  }
  boxes_.clear();
  return found;
}

}  // namespace halocell::engine
