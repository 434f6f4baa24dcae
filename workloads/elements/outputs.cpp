#include "workloads/elements/outputs.hpp"

#include <cmath>
#include <list>
#include <numeric>

#include "base/atomic_file.hpp"
#include "io/arrays/npy.hpp"
#include "simulation/options/option.hpp"

namespace halocell::workloads::fem {
namespace {

void place_rows(const Piece& piece, const Mesh& mesh, api::ElementsResult& result) {
  const auto& [rows, starts, columns] = piece.pattern;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span<const double> values(&piece.sums[starts[i]], starts[i + 1] - starts[i]);
    const Index first = result.matrix.row_starts[rows[i]];
    std::copy_n(&columns[starts[i]], values.size(), &result.matrix.columns[first]);
    std::ranges::copy(values, &result.matrix.values[first]);
    const double load = result.load[rows[i]] = piece.sums[starts.back() + i];
    if (std::isfinite(load) && std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) continue;
    throw InputError("the row of node {} is past the range of 64-bit numbers: scale the mesh or the coefficients",
                     mesh.tags[rows[i]]);
  }
}

void place_matrices(const Piece& piece, const Mesh& mesh, std::vector<double>& all) {
  if (piece.elements.empty()) return;
  const Index values = matrix_values_of(mesh.shape_of(0));
  all.resize(mesh.elements() * values);
  for (Index i = 0; i < std::ssize(piece.elements); ++i)
    std::copy_n(&piece.matrices[i * values], values, &all[piece.elements[i] * values]);
}

void write_matrix_market(AtomicFile& file, const api::SparseRows& matrix) {
  const Index rows = std::ssize(matrix.row_starts) - 1;
  file.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", rows, matrix.values.size()));
  std::array<char, 80> line{};
  const auto put = [&](char* at, char after, auto... value) {
    at = std::to_chars(at, &line.back(), value...).ptr;
    *at = after;
    return at + 1;
  };
  for (Index row = 0; row < rows; ++row) {
    char* const after_row = put(line.data(), ' ', row + 1);
    for (Index k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      char* const after_column = put(after_row, ' ', matrix.columns[k] + 1);
      file.write({line.data(), put(after_column, '\n', matrix.values[k], std::chars_format::scientific, 16)});
    }
  }
}

template <class Value>
void write_array(AtomicFile& file, const std::vector<Value>& values, const std::vector<Index>& shape) {
  file.write(io::npy_header({std::is_integral_v<Value> ? FieldType::kSigned : FieldType::kReal, sizeof(Value)}, shape));
  file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

}  // namespace

void join_pieces(std::vector<Piece> pieces, const Mesh& mesh, api::ElementsResult& result) {
  std::vector<std::int64_t>& starts = result.matrix.row_starts;
  starts.resize(mesh.tags.size() + 1);
  for (const Piece& piece : pieces) {
    for (std::size_t i = 0; i < piece.pattern.rows.size(); ++i)
      starts[piece.pattern.rows[i] + 1] = piece.pattern.row_starts[i + 1] - piece.pattern.row_starts[i];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  result.matrix.columns.resize(starts.back());
  result.matrix.values.resize(starts.back());
  result.load.resize(mesh.tags.size());
  for (Piece& piece : pieces) {
    place_rows(piece, mesh, result);
    place_matrices(piece, mesh, result.local);
    piece = {};
  }
  result.tags = mesh.tags;
  result.nodes.reserve(3 * mesh.positions.size());
  for (const Position& at : mesh.positions) result.nodes.insert(result.nodes.end(), at.begin(), at.end());
}

void check_outputs(const Setup& setup) {
  const api::ElementsSpec& spec = setup.spec;
  std::vector<std::filesystem::path> used = api::existing(setup.flags, {"mesh", "coefficients", "config", "machine"});
  for (const auto* output : {&spec.matrix, &spec.load, &spec.nodes, &spec.tags, &spec.local}) {
    if (!*output) continue;
    const std::filesystem::path& path = **output;
    const char* extension = output == &spec.matrix ? ".mtx" : ".npy";
    if (path.has_extension() && lower_case(path.extension().string()) != extension)
      throw InputError("{}: the name must end in {}, which is the format that it gets", path.string(), extension);
    check_spares(path, used);
    check_writable(path);
    used.push_back(path);
  }
}

void write_outputs(const api::ElementsSpec& spec, const api::ElementsResult& result) {
  const Index rows = std::ssize(result.load);
  const Index corners = std::ssize(result.local) == result.elements * matrix_values_of(scheme::kPrism) ? 6 : 4;
  std::list<AtomicFile> files;
  if (spec.matrix) write_matrix_market(files.emplace_back(*spec.matrix), result.matrix);
  if (spec.load) write_array(files.emplace_back(*spec.load), result.load, {rows});
  if (spec.nodes) write_array(files.emplace_back(*spec.nodes), result.nodes, {rows, 3});
  if (spec.tags) write_array(files.emplace_back(*spec.tags), result.tags, {rows});
  if (spec.local) write_array(files.emplace_back(*spec.local), result.local, {result.elements, corners, corners + 1});
  for (AtomicFile& file : files) file.commit();
}

}  // namespace halocell::workloads::fem
