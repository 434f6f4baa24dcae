#include "engine/analysis/labelling.hpp"

#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include "base/error.hpp"

namespace halocell::engine {
namespace {

using Label = std::uint32_t;
constexpr Label kNoLabel = UINT32_MAX;

/// Those of a face across `axis`: the one along its rows, then the other.
std::array<int, 2> axes_within(int axis) { return {axis == kX ? kY : kX, axis == kZ ? kY : kZ}; }

/// The rows of `low` and of `high` in turn. Each has so many.
Labelled::Face side_by_side(const Labelled::Face& low, const Labelled::Face& high, Index rows) {
  Labelled::Face both;
  both.reserve(low.size() + high.size());
  for (Index row = 0; row < rows; ++row) {
    for (const Labelled::Face* face : {&low, &high}) {
      const Index width = std::ssize(*face) / rows;
      both.insert(both.end(), face->begin() + row * width, face->begin() + (row + 1) * width);
    }
  }
  return both;
}

}  // namespace

/// A union-find over clusters, in which the lowest label of a set is its root.
class Labeller::Links {
 public:
  Links(const std::vector<Labelled::Cluster>& clusters, bool diagonals)
      : clusters_(clusters), reach_(diagonals ? 1 : 0), parents_(clusters.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index reach() const { return reach_; }

  Label root(Label label) {
    while (parents_[label] != label) label = parents_[label] = parents_[parents_[label]];
    return label;
  }

  /// Of two rows that lie side by side.
  void link_rows(const Label* one, const Label* other, Index width, bool wraps) {
    for (Index shift = -reach_; shift <= reach_; ++shift) {
      const Index first = std::max<Index>(-shift, 0);
      for (Index i = first; i < std::min(width, width - shift); ++i) {
        if (i == first || one[i] != one[i - 1] || other[i + shift] != other[i + shift - 1])
          link(one[i], other[i + shift]);
      }
    }
    if (reach_ == 0 || !wraps) return;
    link(one[0], other[width - 1]);
    link(one[width - 1], other[0]);
  }

 private:
  void link(Label one, Label other) {
    if (clusters_[one].value != clusters_[other].value) return;
    one = root(one);
    other = root(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

  const std::vector<Labelled::Cluster>& clusters_;
  Index reach_;
  std::vector<Label> parents_;
};

void add_sizes(ClusterSizes& to, const ClusterSizes& more) {
  for (const auto& [size, count] : more) to[size] += count;
}

std::array<Box, 2> cut_at(const Box& box, int axis, Index place) {
  std::array parts{box, box};
  parts[0].high[axis] = parts[1].low[axis] = place;
  return parts;
}

std::array<Box, 2> halves_of(const Box& box) {
  const int axis = std::max({kZ, kY, kX}, [&](int a, int b) { return box.extent(a) < box.extent(b); });
  return cut_at(box, axis, box.low[axis] + box.extent(axis) / 2);
}

Labelled Labeller::label(std::span<const double> values, const Box& whole, const Box& box, int threads) const {
  constexpr Index kCellsInCache = Index{1} << 17;
  if (box.cells() <= kCellsInCache) return label_small(values, whole, box);
  const std::array<Box, 2> halves = halves_of(box);
  std::future<Labelled> high = std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                                          [&] { return label(values, whole, halves[1], threads / 2); });
  Labelled low = label(values, whole, halves[0], threads - threads / 2);
  return join(std::move(low), high.get());
}

// Each stretch of equal values in a row starts as a cluster of its own.
Labelled Labeller::label_small(std::span<const double> values, const Box& whole, const Box& box) const {
  const Index width = box.extent(kX);
  Labelled part{box};
  part.open.reserve(box.cells());
  std::vector<Label> labels(box.cells());
  const auto row_at = [&](Index y, Index z) { return &labels[box.index_of({box.low[kX], y, z})]; };
  for_each_row(box, [&](Index y, Index z) {
    const double* row = &values[whole.index_of({box.low[kX], y, z})];
    Label* own = row_at(y, z);
    for (Index x = 0; x < width; ++x) {
      if (x == 0 || row[x] != row[x - 1]) part.open.push_back({row[x], 0});
      ++part.open.back().size;
      own[x] = static_cast<Label>(part.open.size() - 1);
    }
  });
  Links links(part.open, connectivity_.diagonals);
  for_each_row(box, [&](Index y, Index z) {
    if (y > box.low[kY]) links.link_rows(row_at(y, z), row_at(y - 1, z), width, false);
    const Index end = z > box.low[kZ] ? std::min(y + links.reach() + 1, box.high[kY]) : box.low[kY];
    for (Index near = std::max(y - links.reach(), box.low[kY]); near < end; ++near)
      links.link_rows(row_at(y, z), row_at(near, z - 1), width, false);
  });
  for (int axis = 0; axis < kAxes; ++axis) {
    const auto keep = [&](Labelled::Face& face, const Box& cells) {
      for_each_point(cells, [&](const Point& cell) { face.push_back(labels[box.index_of(cell)]); });
    };
    if (wraps_[axis] || box.low[axis] > grid_.low[axis])
      keep(part.faces[axis][0], cut_at(box, axis, box.low[axis] + 1)[0]);
    if (wraps_[axis] || box.high[axis] < grid_.high[axis])
      keep(part.faces[axis][1], cut_at(box, axis, box.high[axis] - 1)[1]);
  }
  settle(part, links);
  return part;
}

Labelled Labeller::join(Labelled low, Labelled high) const {
  if (low.open.size() + high.open.size() >= kNoLabel) throw InputError("over 2^32 clusters reach the faces of a block");
  const int cut = low.box.low[kX] != high.box.low[kX] ? kX : low.box.low[kY] != high.box.low[kY] ? kY : kZ;
  for (auto& ends : high.faces) {
    for (Labelled::Face& face : ends) {
      for (Label& label : face) label += static_cast<Label>(low.open.size());
    }
  }
  low.open.insert(low.open.end(), high.open.begin(), high.open.end());
  add_sizes(low.closed, high.closed);
  low.box = low.box.hull(high.box);
  Links links(low.open, connectivity_.diagonals);
  link_faces(low.box, cut, low.faces[cut][1], high.faces[cut][0], links);
  low.faces[cut][1] = std::move(high.faces[cut][1]);
  for (const int axis : axes_within(cut)) {
    const auto [along, across] = axes_within(axis);
    for (const int end : {0, 1}) {
      low.faces[axis][end] =
          side_by_side(low.faces[axis][end], high.faces[axis][end], cut == along ? low.box.extent(across) : 1);
    }
  }
  settle(low, links);
  return low;
}

// Cells that touch across the box's other faces are linked when those are joined.
void Labeller::link_faces(const Box& box, int axis, const Labelled::Face& one, const Labelled::Face& other,
                          Links& links) const {
  const auto [along, across] = axes_within(axis);
  const Index width = box.extent(along);
  const Index rows = box.extent(across);
  for (Index row = 0; row < rows; ++row) {
    for (Index near = row - links.reach(); near <= row + links.reach(); ++near) {
      if ((near >= 0 && near < rows) || (wraps_[across] && spans(box, across)))
        links.link_rows(&one[row * width], &other[(near + rows) % rows * width], width,
                        wraps_[along] && spans(box, along));
    }
  }
}

void Labeller::settle(Labelled& part, Links& links) const {
  for (int axis = 0; axis < kAxes; ++axis) {
    if (!spans(part.box, axis) || part.faces[axis][0].empty()) continue;
    link_faces(part.box, axis, part.faces[axis][0], part.faces[axis][1], links);
    part.faces[axis] = {};
  }
  std::vector<Labelled::Cluster>& all = part.open;
  for (Label label = 0; label < all.size(); ++label) {
    if (const Label root = links.root(label); root != label) all[root].size += std::exchange(all[label].size, 0);
  }
  std::vector<Labelled::Cluster> open;
  std::vector<Label> renamed(all.size(), kNoLabel);
  for (auto& ends : part.faces) {
    for (Labelled::Face& face : ends) {
      for (Label& label : face) {
        const Label root = links.root(label);
        if (renamed[root] == kNoLabel) {
          renamed[root] = static_cast<Label>(open.size());
          open.push_back({all[root].value, std::exchange(all[root].size, 0)});
        }
        label = renamed[root];
      }
    }
  }
  for (const auto& [value, size] : all) {
    if (size > 0 && !std::isnan(value) && (value != 0 || connectivity_.zeros)) ++part.closed[size];
  }
  all = std::move(open);
}

}  // namespace halocell::engine
