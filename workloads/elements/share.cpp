#include "workloads/elements/share.hpp"

#include "base/stopwatch.hpp"
#include "device/host/host_machine.hpp"

namespace halocell::workloads::fem {
namespace {

Index likely_sums(const MeshSize& size) { return size.likely_entries() + size.rows; }

Index sum_over_shapes(const MeshSize& size, const std::function<Index(Shape)>& for_each_element) {
  Index total = 0;
  for (const Shape shape : kElementShapes) total += size.elements[shape] * for_each_element(shape);
  return total;
}

}  // namespace

Index host_bytes_for(const MeshSize& part, scheme::Equation equation) {
  const Index coefficients = equation == scheme::kVarying ? 8 * scheme::kCoefficientCount : 0;
  return 128 * part.rows + 24 * likely_sums(part) + sum_over_shapes(part, [&](Shape shape) {
           return 8 + 8 * corners_of(shape) + std::max(4 * matrix_values_of(shape), coefficients);
         });
}

Index device_bytes_for(const MeshSize& part, scheme::Equation equation) {
  return 24 * part.rows + 16 * likely_sums(part) + sum_over_shapes(part, [&](Shape shape) {
           return Kind{shape, equation}.element_bytes() + 4 * (corners_of(shape) + matrix_values_of(shape));
         });
}

template <class Value>
Buffer Share::upload(const std::vector<Value>& values) {
  Buffer buffer = device_.allocate(values.size() * sizeof(Value));
  stream_->copy(buffer.get(), values.data(), values.size() * sizeof(Value));
  wait();
  return buffer;
}

std::vector<double> Share::download(const Buffer& buffer, Index values) {
  std::vector<double> all(values);
  stream_->copy(all.data(), buffer.get(), all.size() * sizeof(double));
  wait();
  return all;
}

template <class Value, class Source>
Buffer Share::upload_by_element(Shape shape, Index width, const Source& value) {
  const Index last = std::ssize(part_.elements[shape]) - 1;
  std::vector<Value> values(part_.padded(shape) * width);
  for (Index element = 0; element < part_.padded(shape); ++element) {
    for (Index k = 0; k < width; ++k)
      values[stored_at(element, k, width, layout_.interleave[shape])] = value(std::min(element, last), k);
  }
  return upload(values);
}

Share::Share(Device& device, const Mesh& mesh, const Coefficients& coefficients, const SpatialOrder& order, Part part,
             const ByShape<Config>& configs, int threads)
    : device_(device),
      part_(std::move(part)),
      layout_(part_, {configs[0].interleave(), configs[1].interleave()}, coefficients.equation),
      equation_(coefficients.equation),
      stream_(device.make_stream(Device::Priority::kNormal)) {
  std::ranges::copy(coefficients.of_element(0), std::begin(task_.uniform));
  {
    auto [pattern, lists] = find_pattern(mesh, order, part_, layout_, threads);
    pattern_ = std::move(pattern);
    sources_ = upload(lists.sources);
    starts_ = upload(lists.starts);
    targets_ = upload(lists.targets);
    sums_ = device.allocate(lists.targets.size() * sizeof(double));
  }
  std::vector<Position> positions(order.rows.size());
  std::ranges::transform(order.rows, positions.begin(), [&](std::uint32_t row) { return mesh.positions[row]; });
  coordinates_ = upload(positions);
  for (const Shape shape : kElementShapes) {
    if (part_.elements[shape].empty()) continue;
    Batch& batch = batches_[shape];
    const Index corners = corners_of(shape);
    batch.nodes = upload_by_element<std::uint32_t>(
        shape, corners, [&](Index element, Index k) { return part_.corners[shape][element * corners + k]; });
    batch.corners = device.allocate(part_.padded(shape) * corners * sizeof(Position));
    if (equation_ != scheme::kVarying) continue;
    batch.coefficients = upload_by_element<double>(shape, scheme::kCoefficientCount, [&](Index element, Index k) {
      return coefficients.of_element(part_.elements[shape][element])[k];
    });
  }
  matrices_ = device.allocate(layout_.values * sizeof(double));
}

void Share::configure(const ByShape<Config>& configs, const KernelCache& cache) {
  const DeviceDescription& device = device_.description();
  std::vector<Program> programs{assembly_program(device)};
  for (const Shape shape : kElementShapes) {
    if (part_.padded(shape) > 0) programs.push_back(integration_program({shape, equation_}, configs[shape], device));
  }
  const std::vector<std::string> binaries = cache.binaries(programs, device);
  auto binary = binaries.begin();
  assembly_ = TeamKernels(device_, {*binary++, {"gather_corners", "sum_entries"}}, kAssemblyTeams);
  for (const Shape shape : kElementShapes) {
    if (part_.padded(shape) == 0) continue;
    const TeamShape teams = integration_teams({shape, equation_}, configs[shape]);
    batches_[shape].kernels = TeamKernels(device_, {*binary++, {"integrate"}}, teams);
    batches_[shape].team_elements = device.kind == DeviceKind::kCuda ? teams.size : scheme::kHostTeamElements;
  }
}

void Share::gather() {
  for (const Shape shape : kElementShapes) {
    const scheme::GatherTask task{values_in<double>(coordinates_), values_in<std::uint32_t>(batches_[shape].nodes),
                                  values_in<double>(batches_[shape].corners), part_.padded(shape) * corners_of(shape),
                                  static_cast<int>(layout_.interleave[shape])};
    assembly_.launch(*stream_, "gather_corners", task, ceil_div(task.count, scheme::kTeamCorners));
  }
}

void Share::integrate() {
  for (const Shape shape : kElementShapes) {
    const Batch& batch = batches_[shape];
    task_.corners = values_in<double>(batch.corners);
    task_.coefficients = values_in<double>(batch.coefficients);
    task_.matrices = values_in<double>(matrices_) + layout_.first[shape];
    task_.elements = part_.padded(shape);
    task_.rule = quadrature_of(shape);
    batch.kernels.launch(*stream_, "integrate", task_, ceil_div(task_.elements, batch.team_elements));
  }
}

void Share::sum() {
  const scheme::SumTask task{values_in<double>(matrices_),      values_in<std::uint32_t>(sources_),
                             values_in<std::uint32_t>(starts_), values_in<std::uint32_t>(targets_),
                             values_in<double>(sums_),          pattern_.row_starts.back() + std::ssize(pattern_.rows)};
  assembly_.launch(*stream_, "sum_entries", task, ceil_div(task.count, scheme::kTeamSums));
}

Piece Share::take_results(bool with_matrices) && {
  Piece piece{.sums = download(sums_, pattern_.row_starts.back() + std::ssize(pattern_.rows))};
  piece.pattern = std::move(pattern_);
  if (!with_matrices) return piece;
  const std::vector<double> stored = download(matrices_, layout_.values);
  piece.matrices.reserve(stored.size());
  for (const Shape shape : kElementShapes) {
    piece.elements.insert(piece.elements.end(), part_.elements[shape].begin(), part_.elements[shape].end());
    const Box values = Box::of_size({corners_of(shape) + 1, corners_of(shape), std::ssize(part_.elements[shape])});
    for_each_point(values, [&](const Point& at) {
      piece.matrices.push_back(stored[layout_.place_of(shape, at[kZ], at[kY], at[kX])]);
    });
  }
  return piece;
}

double time_step(std::span<const std::unique_ptr<Share>> shares, void (Share::*step)()) {
  const Stopwatch watch;
  for (const auto& share : shares) (*share.*step)();
  for (const auto& share : shares) share->wait();
  return watch.seconds();
}

StepSeconds time_steps(std::span<const std::unique_ptr<Share>> shares) {
  const double gathering = time_step(shares, &Share::gather);
  const double integrating = time_step(shares, &Share::integrate);
  return {integrating, gathering + time_step(shares, &Share::sum)};
}

int pattern_threads(const DeviceDescription& device) {
  return std::min(device.kind == DeviceKind::kCuda ? static_cast<int>(allowed_cpus().size()) : device.processors, 16);
}

}  // namespace halocell::workloads::fem
