#include "measure/benchmark.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/logic/rule_compiler.hpp"
#include "measure/benchmark_runs.hpp"
#include "measure/sparse_benchmark.hpp"
#include "measure/trial_runs.hpp"
#include "rules/strings/life_like.hpp"
#include "simulation/interrupts.hpp"

namespace halocell::measure {
namespace {

struct Workload {
  std::string_view name;
  std::string_view rule;
  Point size;
  /// About a tenth of a second on a large GPU.
  Index steps;
  Boundary boundary = Boundary::kTorus;
  Parameters parameters = {};
  /// In place of a soup.
  bool has_own_start = false;
};

std::vector<Workload> workloads() {
  constexpr Point kLarge{65536, 65536, 1};
  constexpr Point kMiddling{32768, 32768, 1};
  constexpr Point kSmall{16384, 16384, 1};
  constexpr Point kCube{1024, 1024, 1024};
  return {
      {"life", "B3/S23", kLarge, 2048},
      {"life-16384", "B3/S23", {16384, 16384, 1}, 16384},
      {"life-1024", "B3/S23", {1024, 1024, 1}, 131072},
      {"life-odd", "B3/S23", {65521, 65537, 1}, 2048},
      {"life-odd-dead", "B3/S23", {65521, 65537, 1}, 2048, Boundary::kDead},
      {"day-and-night", "B3678/S34678", kLarge, 2048},
      {"2x2", "B36/S125", kLarge, 2048},
      {"fredkin", "B1357/S02468", kLarge, 2048},
      {"just-friends", "B2-a/S12", kLarge, 1024},
      {"tlife", "B3/S2-i34q", kLarge, 1024},
      {"hensel", "B2ce3aik4-jqr/S1c2-ak3nqy5ej", kLarge, 512},
      {"map", "MAPd3Vx8pLq0ZaY7kTbN2mWc9EfRgH4sJ1uOi6yXvB5nKtQ8eAwD3zCrF7hGjM0lPoU2xSbV9aYcI4kZ6dTfN1gWq", kLarge, 256},
      {"brians-brain", "/2/3", kLarge, 1024},
      {"wireworld", "WireWorld", kLarge, 1024},
      {"radius-5", "R5,C0,M1,S34..58,B34..45,NM", kLarge, 128},
      {"radius-16", "R16,C0,M1,S300..520,B300..400,NM", kLarge, 128},
      {"ising", "ising", kLarge, 64, Boundary::kTorus, {{"temperature", 1.5}}},
      {"ising-20000", "ising", {20000, 20000, 1}, 512, Boundary::kTorus, {{"temperature", 1.5}}},
      {"ising-odd", "ising", {20012, 19998, 1}, 512, Boundary::kTorus, {{"temperature", 1.5}}},
      {"hpp", "hpp", kLarge, 1024},
      {"3d", "3D4,5/5", {2048, 2048, 2048}, 128},
      {"heat", "heat", {32768, 32768, 1}, 256},
      {"lbm", "lbm-d2q9", {16384, 16384, 1}, 32},
      {"lbm-3d", "lbm-d3q19", {512, 512, 512}, 16},
      {"lenia", "lenia", {4096, 4096, 1}, 768, Boundary::kTorus, {}, true},
      // Rules in C++, each after the built-in that gives the same cells, if there is one.
      {"highlife", "B36/S23", kMiddling, 4096},
      {"highlife-cpp", "highlife.hpp", kMiddling, 4096},
      {"star-wars", "345/2/4", kMiddling, 2048},
      {"star-wars-cpp", "star-wars.hpp", kMiddling, 2048},
      {"3d-1024", "3D4,5/5", kCube, 512},
      {"3d-cpp", "life-3d.hpp", kCube, 512},
      {"bosco", "R5,C0,M1,S34..58,B34..45,NM", kSmall, 1024},
      {"bosco-cpp", "bosco.hpp", kSmall, 1024},
      {"critters-cpp", "critters", kSmall, 8192},
      {"sandpile-cpp", "sandpile", kSmall, 8192, Boundary::kDead, {}, true},
      {"fire-cpp", "fire.hpp", kSmall, 1024},
      {"ising-cpp", "ising.hpp", kLarge, 128, Boundary::kTorus, {{"temperature", 1.5}}},
      {"potts-cpp", "potts", kSmall, 512, Boundary::kTorus, {{"temperature", 1}}, true},
      {"fire-unranged", "fire-unranged.hpp", kSmall, 96},
      {"potts-unranged", "potts-unranged.hpp", kSmall, 64, Boundary::kTorus, {{"q", 5}}, true}};
}

std::vector<std::string_view> chosen_rows(const std::vector<std::string>& names) {
  std::vector<std::string_view> known;
  for (const Workload& workload : workloads()) known.push_back(workload.name);
  std::ranges::copy(sparse_row_names(), std::back_inserter(known));
  if (names.empty()) return known;
  std::vector<std::string_view> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, lower_case(name));
    if (found == known.end()) throw InputError("there is no row {}, only: {}", in_quotes(name), fmt::join(known, ", "));
    chosen.push_back(*found);
  }
  return chosen;
}

RulePointer rule_of(const Workload& workload, const BenchmarkRequest& request) {
  if (!workload.rule.ends_with(".hpp"))
    return rules::find_rule(workload.rule, {request.rule_folders, workload.parameters});
  return example_rule(std::string(workload.rule), workload.parameters);
}

simulation::Setup setup_of(const Workload& workload, const BenchmarkRequest& request, Index shrink) {
  Problem problem{rule_of(workload, request), workload.size, all_axes(workload.boundary), workload.steps};
  const auto side_shrink =
      static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::pow(shrink, 2.0 / problem.dimensions()))));
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    problem.size[axis] = round_up(std::max<Index>(ceil_div(problem.size[axis], side_shrink), 64),
                                  workload.size[axis] % 2 == 0 ? 2 : 1);  // A checkerboard needs even sides.
  return {.problem = problem, .soup = workload.has_own_start ? std::nullopt : std::optional(Soup{})};
}

simulation::Setup setup_of(const Record& record) { return {.problem = record.problem, .soup = record.soup}; }

/// With the same kernel, on a grid that the reference device can manage.
void check_kernel(const Record& record, simulation::RunOptions options, std::string_view name) {
  simulation::Setup small = setup_of(record);
  // A GPU's kernel for dead edges depends on the width's remainder.
  small.problem.size = {128 + record.problem.size[kX] % 128, 22, record.problem.dimensions() == 3 ? 6 : 1};
  small.problem.steps = 2 * record.config.fused_steps + 3;
  options.layout.config = record.config;
  const Totals found = run_silently(small, options).totals;
  if (found != run_silently(small, {.devices = {.backend = DeviceKind::kReference, .threads = 1}}).totals) {
    throw Failure("the kernel of row {} gives other cells than the reference device", name);
  }
}

Record middle_run(const simulation::Setup& setup, const simulation::RunOptions& options, std::string_view name) {
  Tries runs;
  for (Record& record : runs) record = run_silently(setup, options);
  if (runs[0].totals != runs[1].totals || runs[0].totals != runs[2].totals)
    throw Failure("the runs of row {} differ in their cells", name);
  return median_of(runs);
}

BenchmarkRow measure(const Workload& workload, const simulation::Setup& setup, const simulation::RunOptions& options,
                     const kernels::Peaks& ceilings) {
  BenchmarkRow row{std::string(workload.name), middle_run(setup, options, workload.name)};
  const Record& record = row.record;
  check_kernel(record, options, workload.name);
  const Plan plan(record.problem, {.config = record.config}, record.device);
  if (record.gates > 0)
    row.logic_bound =
        kWordBits * ceilings.gates_per_second / (*record.gates - plan.kernel().cost(plan).rule.shared_gates);
  const Index cell_bits = plan.format().cell_bits();
  row.memory_bound = ceilings.bytes_per_second * record.config.fused_steps / (static_cast<double>(cell_bits) / 4);
  return row;
}

/// A rule with the first circuit that synthesis gives.
class Unsearched final : public Rule {
 public:
  explicit Unsearched(rules::LifeLike rule) : rule_(std::move(rule)) {}

  std::string name() const override { return rule_.name() + ", unsearched"; }
  int states() const override { return rule_.states(); }
  int dimensions() const override { return rule_.dimensions(); }
  int reach() const override { return rule_.reach(); }
  State next(const Neighbourhood& cells) const override { return rule_.next(cells); }
  Lowering lower() const override {
    std::optional<StencilCircuit> circuit = compile_circuit(rule_, rule_.dependence(), CircuitSearch::kOff);
    if (!circuit) throw Failure("no circuit was found for {}", name());
    return {std::move(*circuit)};
  }

 private:
  rules::LifeLike rule_;
};

/// Those that the row's rule has, each by a run without it.
void add_techniques(const BenchmarkRow& row, simulation::RunOptions options, Benchmark& benchmark) {
  const Record& record = row.record;
  const auto add = [&](const char* technique, const Problem& problem) {
    const Record without = middle_run({.problem = problem, .soup = record.soup}, options, row.name);
    if (without.totals != record.totals) throw Failure("row {} gives other cells without {}", row.name, technique);
    benchmark.techniques.push_back(
        {technique, row.name, record.cell_updates_per_second(), without.cell_updates_per_second()});
    return without.cell_updates_per_second();
  };
  if (const auto* rule = dynamic_cast<const rules::LifeLike*>(record.problem.rule.get())) {
    Problem problem = record.problem;
    problem.rule = std::make_shared<Unsearched>(*rule);
    add("circuit search", problem);
  }
  if (record.config.fused_steps == 1) return;
  const Plan plan(record.problem, {.config = record.config}, benchmark.device);
  options.layout.config = plan.kernel().unfused_config(plan);
  const double unfused = add("fused generations", record.problem);
  // The textbook kernel runs Life, and fuses nothing.
  if (row.name == "life")
    benchmark.techniques.push_back(
        {"bit packing", "life, unfused", unfused, benchmark.peaks.textbook_cells_per_second});
}

}  // namespace

Benchmark run_benchmark(const BenchmarkRequest& request, Reporter& reporter) {
  const std::vector<std::string_view> chosen = chosen_rows(request.rows);
  // It stays open throughout, or each run would pay to start the GPU again.
  const Devices devices = simulation::open_devices(request.devices, comm::World(), reporter);
  Benchmark benchmark{devices.front()->description()};
  const DeviceKind kind = benchmark.device.kind;
  if (kind == DeviceKind::kReference || devices.size() > 1)
    throw InputError("the benchmark is of one GPU, or of a CPU's threads");
  const Index shrink = request.shrink.value_or(kind == DeviceKind::kCuda ? 1 : 16);
  if (!std::has_single_bit(static_cast<std::uint64_t>(shrink)))
    throw InputError("--shrink must be a power of 2, not {}", shrink);
  // A copy must outgrow the caches on any device.
  benchmark.peaks = kernels::measure_peaks(*devices.front(), KernelCache(),
                                           static_cast<int>(std::clamp<Index>(262144 / shrink, 1024, 32768)));

  simulation::RunOptions options{
      .devices = request.devices, .tuned_configs = request.tuned_configs, .starts_process = false};
  options.devices.backend = kind;
  const std::vector<Workload> dense = workloads();
  for (Index i = 0; i < std::ssize(chosen); ++i) {
    reporter.progress(i, std::ssize(chosen));
    simulation::check_interrupt(reporter, comm::World());
    if (const auto workload = std::ranges::find(dense, chosen[i], &Workload::name); workload != dense.end()) {
      benchmark.rows.push_back(measure(*workload, setup_of(*workload, request, shrink), options, benchmark.peaks));
      if (request.techniques) add_techniques(benchmark.rows.back(), options, benchmark);
    } else if (std::optional<SparseRow> row = measure_sparse_row(chosen[i], request, shrink, options)) {
      benchmark.sparse_rows.push_back(*std::move(row));
    } else {
      reporter.warning(
          fmt::format("row {0} is left out: install Golly, or give --rule-dir a folder with its {0}.rle", chosen[i]));
    }
  }
  if (request.techniques) {
    benchmark.techniques.push_back({"aggregated atomics", "a count of bits", benchmark.peaks.aggregated_bits_per_second,
                                    benchmark.peaks.plain_bits_per_second});
  }
  reporter.progress(1, 1);
  return benchmark;
}

}  // namespace halocell::measure
