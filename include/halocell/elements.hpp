// First-order finite elements for -div(A grad u) + b . grad u + c u = f: from a mesh to a sparse matrix and a load.
// Members mean what the flags of their names mean to `halocell elements`.
#pragma once

#include <halocell/jobs.hpp>

#include <span>

#pragma GCC visibility push(default)

namespace halocell::api {

enum class ElementShape { kTet, kPrism };
/// All of these, and all storages, give the same bits.
enum class ElementVariant { kAuto, kQss, kSqs, kSsq };
enum class ElementStorage { kAuto, kElement, kInterleaved };
/// Poisson's equation, one set of coefficients for all elements, or a set for each.
enum class ElementEquation { kPoisson, kUniform, kVarying };

/// x, y and z of each point, and the points of each element in Gmsh's order, counted from 0. The tetrahedra count as
/// the first elements.
struct MeshArrays {
  std::span<const double> points = {};
  std::span<const std::int64_t> tetrahedra = {};
  std::span<const std::int64_t> prisms = {};
};

/// It takes one of `mesh`, `arrays` and `box`, and at most one of `source`, `coefficients` and `coefficient_array`.
/// Arrays are whole on every rank, and must last as long as the call.
struct ElementsSpec {
  std::optional<std::filesystem::path> mesh = {};
  std::optional<MeshArrays> arrays = {};
  std::optional<std::int64_t> box = {};
  std::optional<ElementShape> shape = {};
  std::optional<double> warp = {};
  std::optional<double> source = {};
  std::optional<std::filesystem::path> coefficients = {};
  /// A by rows, b, c and f: once, or for each element.
  std::optional<std::span<const double>> coefficient_array = {};
  std::optional<std::filesystem::path> matrix = {};
  std::optional<std::filesystem::path> load = {};
  std::optional<std::filesystem::path> nodes = {};
  std::optional<std::filesystem::path> tags = {};
  std::optional<std::filesystem::path> local = {};
  /// Whether the first rank's result has the elements' matrices. It always has the rest.
  bool keeps_local = false;
  ElementVariant variant = ElementVariant::kAuto;
  ElementStorage storage = ElementStorage::kAuto;
  /// "none", or some of "geometry,coefficients,gradients,matrix".
  std::optional<std::string> shared = {};
  std::optional<int> vector_bits = {};
  int repeats = 1;
  /// Only its devices and machine count.
  Layout layout = {};
  Flags given = {};
};

/// Compressed sparse rows, counted from 0. Row r has the entries from row_starts[r] up to row_starts[r + 1], by rising
/// column.
struct SparseRows {
  std::vector<std::int64_t> row_starts = {};
  std::vector<std::int32_t> columns = {};
  std::vector<double> values = {};
};

/// The arrays are on the first rank.
struct ElementsResult : Report {
  SparseRows matrix = {};
  std::vector<double> load = {};
  /// Of each row: its node's x, y and z, and that node's tag in the file or its place among the points.
  std::vector<double> nodes = {};
  std::vector<std::int64_t> tags = {};
  /// Shaped (elements, n, n + 1), for elements of n corners.
  std::vector<double> local = {};
  std::int64_t elements = 0;
  double integrate_seconds = 0;
  double assemble_seconds = 0;
};

Options options_of(ElementsSpec& spec);
/// As `halocell elements`.
ElementsResult elements(const ElementsSpec& spec, const Context& context = {});

struct ElementsPredictionSpec {
  /// Without a machine, the forecast is for the devices that are here.
  ElementsSpec run = {};
  /// There is a forecast for each. The flag is --nodes, so the run's file of that name has none.
  std::vector<std::int64_t> nodes = {};
  std::optional<std::int64_t> gpus_per_node = {};
  std::optional<std::int64_t> ranks_per_node = {};
  /// For coefficients that are not at hand.
  std::optional<ElementEquation> equation = {};
  Flags given = {};
};

/// The members are the JSON keys of `halocell predict elements`.
struct ElementsForecast {
  std::int64_t nodes = 1;
  std::int64_t devices = 1;
  /// Integration and assembly together.
  double kernel_seconds = 0;
  double total_seconds = 0;
  std::int64_t bytes_per_device = 0;
  bool fits = false;
  /// "calibrated" or "estimated".
  std::string grade = {};
  std::vector<std::string> unmeasured = {};
};

struct ElementsPrediction : Report {
  std::vector<ElementsForecast> rows = {};
};

Options options_of(ElementsPredictionSpec& spec);
/// As `halocell predict elements`, in one process.
ElementsPrediction predict_elements(const ElementsPredictionSpec& spec, const Context& context = {});

struct ElementsTuningSpec {
  /// Each narrows the kinds that are tuned.
  std::optional<ElementShape> shape = {};
  std::optional<ElementEquation> equation = {};
  double seconds = 600;
  /// By default, more than the device's caches hold.
  std::optional<std::int64_t> trial_elements = {};
  /// Only its device counts. With a machine, nothing is run or kept: the model ranks the configs for that GPU.
  Layout layout = {};
  Flags given = {};
};

Options options_of(ElementsTuningSpec& spec);
/// As `halocell tune elements`, in one process. Later runs take the winners, and later forecasts their timings.
Report tune_elements(const ElementsTuningSpec& spec, const Context& context = {});

}  // namespace halocell::api

#pragma GCC visibility pop
