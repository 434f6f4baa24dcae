// The tables of options of <halocell/elements.hpp>.
#include "workloads/api/workload_options.hpp"
#include "workloads/elements/config.hpp"
#include "workloads/elements/mesh.hpp"

namespace halocell::api {
namespace {

namespace fem = workloads::fem;

template <class Enum, std::size_t Count>
ValueType<Enum> named(const std::array<std::string_view, Count>& names, bool has_auto = false) {
  std::vector<std::string_view> all(names.begin(), names.end());
  if (has_auto) all.insert(all.begin(), "auto");
  return one_of<Enum>(all);
}

ValueType<std::string> held_arrays() {
  return {fmt::format("none, or some of {}", fmt::join(fem::kHeldArrayNames, ",")),
          [](const std::string& text) {
            const std::optional<unsigned> arrays = fem::parse_arrays(text);
            return arrays ? std::optional(fem::format_arrays(*arrays)) : std::nullopt;
          },
          [](const std::string& text) { return text; }};
}

OptionGroup element_problem_options(ElementsSpec& spec) {
  return {
      "The problem: -div(A grad u) + b . grad u + c u = f",
      {row({"mesh",
            "FILE",
            "A Gmsh mesh of tetrahedra and prisms: version 4.1 or 2.2, text or binary.",
            0,
            {"box", "shape", "warp"}},
           spec.mesh, file_name(Option::kRead)),
       row({"box", "N", "Or the unit cube, cut into N x N x N cells.", 0, {"mesh"}}, spec.box, whole<Index>(1, 10'000)),
       row({"shape", "NAME", "Of the box's elements: tet (six in a cell) or prism (two)."}, spec.shape,
           named<ElementShape>(fem::kShapeNames)),
       row({"warp", "A", "Moves the box's (x, y, z) to (x + Ayz, y + Azx, z + Axy). Default: 0."}, spec.warp,
           number(-1e6, 1e6)),
       row({"source",
            "F",
            "f of Poisson's equation, in which A is the identity and b and c are 0. Default: 1.",
            0,
            {"coefficients"}},
           spec.source, number(-1e300, 1e300)),
       row({"coefficients",
            "FILE",
            "Or an .npy array of shape (14) or (elements, 14): A by rows, b, c and f.",
            0,
            {"source"}},
           spec.coefficients, file_name(Option::kRead))}};
}

OptionGroup element_output_options(ElementsSpec& spec) {
  const auto written = file_name(Option::kWritten);
  return {"Output (a row for each node that an element has, by rising tag)",
          {row({"matrix", "FILE", "The sparse matrix, as Matrix Market's .mtx."}, spec.matrix, written),
           row({"load", "FILE", "The right-hand side, as .npy."}, spec.load, written),
           row({"nodes", "FILE", "Each row's coordinates, as .npy of shape (rows, 3)."}, spec.nodes, written),
           row({"tags", "FILE", "Each row's tag in the mesh, as .npy."}, spec.tags, written),
           row({"local", "FILE", "Each element's matrix and load, as .npy of shape (elements, n, n + 1)."}, spec.local,
               written)}};
}

OptionGroup element_kernel_options(ElementsSpec& spec) {
  return {"Kernels (none of these changes a result; by default each is the tuner's winner)",
          {row({"variant", "NAME",
                "The order of the loops over points (q) and shape functions (s): auto, qss, sqs or ssq."},
               spec.variant, named<ElementVariant>(fem::kOrderNames, true)),
           row({"storage", "NAME", "Of elements' values in memory: auto, element or interleaved."}, spec.storage,
               named<ElementStorage>(fem::kStorageNames, true)),
           row({"shared", "LIST",
                "What a GPU keeps in shared memory: none, or some of geometry,coefficients,gradients,matrix."},
               spec.shared, held_arrays()),
           row({"vector-bits", "N", "Of a CPU's vectors: 128, 256 (AVX2) or 512 (AVX-512)."}, spec.vector_bits,
               one_number_of({128, 256, 512})),
           row({"repeats", "N", "Run the kernels so many times, and report the least times. Default: 1."}, spec.repeats,
               whole(1, 100'000))}};
}

}  // namespace

Options options_of(ElementsSpec& spec) {
  return {element_problem_options(spec),
          element_output_options(spec),
          element_kernel_options(spec),
          unconnected_device_options(spec.layout),
          machine_options(spec.layout.machine, spec.layout.assumptions),
          general_options()};
}

Options options_of(ElementsPredictionSpec& spec) {
  Options options = prediction_options(spec);
  std::erase_if(options.at(2).options, [](const Option& option) { return option.name == "nodes"; });
  Option& nodes = options.front().options.front();
  nodes.help += " Here it is not the file of the rows' coordinates.";
  options.at(1).options.push_back(row({"equation", "NAME", "Or only their kind: poisson, uniform or varying."},
                                      spec.equation, named<ElementEquation>(fem::kEquationNames)));
  return options;
}

Options options_of(ElementsTuningSpec& spec) {
  OptionGroup machine = machine_options(spec.layout.machine, spec.layout.assumptions);
  machine.title = "Or run nothing, and let the model rank the configs for another GPU";
  std::erase_if(machine.options, [](const Option& option) { return option.name != "machine" && option.name != "set"; });
  return {{"Tuning",
           {row({"shape", "NAME", "Only for tet or prism. Default: both."}, spec.shape,
                named<ElementShape>(fem::kShapeNames)),
            row({"equation", "NAME", "Only for poisson, or for uniform or varying coefficients. Default: all three."},
                spec.equation, named<ElementEquation>(fem::kEquationNames)),
            row({"seconds", "TIME",
                 "The most for all the searches together. With 0, only time the defaults. Default: 600."},
                spec.seconds, duration()),
            row({"trial-elements", "N", "In a trial's mesh. Default: 4e6 on a GPU, and 1e6 on a CPU."},
                spec.trial_elements, large_count(1000, fem::kMaxElements / 2))}},
          unconnected_device_options(spec.layout),
          machine,
          general_options()};
}

}  // namespace halocell::api
