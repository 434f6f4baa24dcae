#include "workloads/elements/pattern.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <numeric>

#include "device/host/host_device.hpp"

namespace halocell::workloads::fem {
namespace {

/// One corner of one of a part's elements.
struct Incidence {
  std::uint32_t element : 28;
  std::uint32_t is_prism : 1;
  std::uint32_t corner : 3;

  Shape shape() const { return static_cast<Shape>(is_prism); }
};

/// Here a part's nodes are counted along the curve, from its first place.
class PatternFinder {
 public:
  PatternFinder(const Mesh& mesh, const SpatialOrder& order, const Part& part, const MatrixLayout& layout, int threads)
      : order_(order),
        part_(part),
        layout_(layout),
        nodes_(part.end_place - part.first_place),
        incidence_starts_(nodes_ + 1),
        source_starts_(nodes_ + 1),
        sum_starts_(nodes_ + 1),
        local_rows_(nodes_),
        scratch_(threads) {
    list_incidences(mesh);
  }

  std::pair<SparsePattern, SumLists> find() && {
    for_each_node([&](Index node, Scratch& scratch) {
      find_neighbours(node, scratch);
      sum_starts_[node + 1] = static_cast<std::uint32_t>(scratch.neighbours.size() + 1);
    });
    number_rows();
    std::partial_sum(sum_starts_.begin(), sum_starts_.end(), sum_starts_.begin());
    pattern_.columns.resize(pattern_.row_starts.back());
    lists_.sources.resize(source_starts_.back());
    lists_.targets.resize(sum_starts_.back());
    lists_.starts.resize(sum_starts_.back() + 1);
    lists_.starts.back() = source_starts_.back();
    for_each_node([&](Index node, Scratch& scratch) { fill(node, scratch); });
    return {std::move(pattern_), std::move(lists_)};
  }

 private:
  struct alignas(64) Scratch {
    /// By place: a neighbour's count of terms, and later where its next goes. 0 for all others.
    std::vector<std::uint32_t> terms;
    /// Each has its row in the high half, and its place in the low one.
    std::vector<std::uint64_t> neighbours;
  };

  void list_incidences(const Mesh& mesh) {
    constexpr std::uint32_t kElsewhere = UINT32_MAX;
    std::vector<std::uint32_t> indices(mesh.elements(), kElsewhere);
    for (const Shape shape : kElementShapes) {
      for (std::uint32_t index = 0; const std::uint32_t element : part_.elements[shape]) indices[element] = index++;
      for (const Index place : part_.corners[shape]) {
        if (!part_.has(place)) continue;
        ++incidence_starts_[place - part_.first_place + 1];
        source_starts_[place - part_.first_place + 1] += corners_of(shape) + 1;
      }
    }
    std::partial_sum(incidence_starts_.begin(), incidence_starts_.end(), incidence_starts_.begin());
    std::partial_sum(source_starts_.begin(), source_starts_.end(), source_starts_.begin());
    incidences_.resize(incidence_starts_.back());
    std::vector<std::uint32_t> next = incidence_starts_;
    for (Index element = 0; element < mesh.elements(); ++element) {
      if (indices[element] == kElsewhere) continue;
      for (std::uint32_t corner = 0; const std::uint32_t row : mesh.corners_of(element)) {
        if (const Index place = order_.places[row]; part_.has(place))
          incidences_[next[place - part_.first_place]++] = {indices[element], mesh.shape_of(element), corner};
        ++corner;
      }
    }
  }

  std::span<const Incidence> incidences_of(Index node) const {
    return {&incidences_[incidence_starts_[node]], incidence_starts_[node + 1] - incidence_starts_[node]};
  }
  std::span<const std::uint32_t> places_of(const Incidence& each) const {
    const auto corners = static_cast<std::size_t>(corners_of(each.shape()));
    return {&part_.corners[each.shape()][each.element * corners], corners};
  }

  template <class Work>
  void for_each_node(const Work& work) {
    constexpr Index kNodesAtOnce = 2048;
    std::atomic<bool> lacks_memory = false;
    HostStream(static_cast<int>(scratch_.size()))
        .parallel_for(ceil_div(nodes_, kNodesAtOnce), [&](Index i, int thread) {
          try {
            scratch_[thread].terms.resize(order_.rows.size());
            for (Index node = i * kNodesAtOnce; node < std::min(nodes_, (i + 1) * kNodesAtOnce); ++node)
              work(node, scratch_[thread]);
          } catch (const std::bad_alloc&) {
            lacks_memory = true;
          }
        });
    if (lacks_memory) throw std::bad_alloc();
  }

  void find_neighbours(Index node, Scratch& scratch) const {
    for (const std::uint64_t last : scratch.neighbours) scratch.terms[static_cast<std::uint32_t>(last)] = 0;
    scratch.neighbours.clear();
    for (const Incidence& each : incidences_of(node)) {
      for (const std::uint32_t place : places_of(each)) {
        if (scratch.terms[place]++ == 0) scratch.neighbours.push_back(std::uint64_t{order_.rows[place]} << 32 | place);
      }
    }
  }

  /// Given each node's count of sums.
  void number_rows() {
    pattern_.row_starts = {0};
    for (std::uint32_t row = 0; row < order_.places.size(); ++row) {
      if (!part_.has(order_.places[row])) continue;
      const Index node = order_.places[row] - part_.first_place;
      local_rows_[node] = static_cast<std::uint32_t>(pattern_.rows.size());
      pattern_.rows.push_back(row);
      pattern_.row_starts.push_back(pattern_.row_starts.back() + sum_starts_[node + 1] - 1);
    }
  }

  void fill(Index node, Scratch& scratch) {
    find_neighbours(node, scratch);
    std::ranges::sort(scratch.neighbours);
    Index sum = sum_starts_[node];
    Index entry = pattern_.row_starts[local_rows_[node]];
    std::uint32_t source = source_starts_[node];
    for (const std::uint64_t neighbour : scratch.neighbours) {
      pattern_.columns[entry] = static_cast<std::int32_t>(neighbour >> 32);
      lists_.targets[sum] = static_cast<std::uint32_t>(entry++);
      lists_.starts[sum++] = source;
      source += std::exchange(scratch.terms[static_cast<std::uint32_t>(neighbour)], source);
    }
    lists_.targets[sum] = static_cast<std::uint32_t>(pattern_.row_starts.back() + local_rows_[node]);
    lists_.starts[sum] = source;
    for (const Incidence& each : incidences_of(node)) {
      const auto value_in = [&](Index column) {
        return static_cast<std::uint32_t>(layout_.place_of(each.shape(), each.element, each.corner, column));
      };
      Index column = 0;
      for (const std::uint32_t place : places_of(each)) lists_.sources[scratch.terms[place]++] = value_in(column++);
      lists_.sources[source++] = value_in(column);
    }
  }

  const SpatialOrder& order_;
  const Part& part_;
  const MatrixLayout layout_;
  Index nodes_;
  /// Each node's, in the mesh's order of elements.
  std::vector<Incidence> incidences_;
  std::vector<std::uint32_t> incidence_starts_;
  std::vector<std::uint32_t> source_starts_;
  std::vector<std::uint32_t> sum_starts_;
  std::vector<std::uint32_t> local_rows_;
  std::vector<Scratch> scratch_;
  SparsePattern pattern_;
  SumLists lists_;
};

}  // namespace

MatrixLayout::MatrixLayout(const Part& part, const ByShape<Index>& interleaves, scheme::Equation equation)
    : first{0, part.padded(scheme::kTetrahedron) * matrix_values_of(scheme::kTetrahedron)},
      values(first[scheme::kPrism] + part.padded(scheme::kPrism) * matrix_values_of(scheme::kPrism)),
      interleave(interleaves),
      is_symmetric(equation == scheme::kPoisson) {}

std::pair<SparsePattern, SumLists> find_pattern(const Mesh& mesh, const SpatialOrder& order, const Part& part,
                                                const MatrixLayout& layout, int threads) {
  return PatternFinder(mesh, order, part, layout, threads).find();
}

}  // namespace halocell::workloads::fem
