#include "kernels/convolution/family.hpp"

#include "base/error.hpp"
#include "kernels/fields/config.hpp"
#include "kernels/fields/field_stepper.hpp"

namespace halocell::kernels {
namespace {

constexpr int kWidestFloats = 16;
constexpr int kWidestSweepTile = 2048;

/// NVRTC's time grows steeply with the code of several columns.
bool compiles_quickly(const Sweeps& sweeps, int columns) {
  return columns == 1 || columns * sweeps.written_lines <= 2400;
}

KernelConfig default_sweep_config(const DeviceDescription& device, const Sweeps& sweeps) {
  const int open_rows = sweeps.most(&PhaseSweep::open_rows);
  if (device.kind != DeviceKind::kCuda) {
    constexpr int kCachedSums = 6144;  // They leave some of the first-level cache.
    const auto columns = static_cast<int>(round_down(kCachedSums / (open_rows + 1), kWidestFloats));
    return {.unroll = 32, .block_size = std::clamp(columns, 2 * kWidestFloats, kWidestSweepTile)};
  }
  // Registers are the limit.
  const int sums = open_rows + sweeps.most(&PhaseSweep::row_sums);
  const int columns = sums <= 64 && compiles_quickly(sweeps, 2) ? 2 : 1;
  return {.words_per_thread = columns, .unroll = std::clamp(512 / (columns * sums + 48), 2, 8), .block_size = 128};
}

KernelConfig sweep_config(const KernelRequest& request, const Sweeps& sweeps) {
  const KernelConfig config = request.config.value_or(default_sweep_config(request.device, sweeps));
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw InputError("for a rule with convolutions, the kernel config needs {}", what);
  };
  require(config.vector_bits == 0, "to leave the vectors alone");
  require(config.fused_steps == 1, "1 fused step");
  if (request.device.kind == DeviceKind::kCuda) {
    require(config.words_per_thread == 1 || config.words_per_thread == 2 || config.words_per_thread == 4,
            "1, 2 or 4 words per thread");
    require(compiles_quickly(sweeps, config.words_per_thread), "fewer words per thread for so many weights");
    require(is_gpu_width(config.block_size), kGpuWidths);
    require(config.unroll >= 1 && config.unroll <= 16 && config.unroll * config.block_size <= 1024,
            "1 to 16 blocks on a multiprocessor, with at most 1024 threads in all");
    return config;
  }
  constexpr Index kMaxStackSums = 1 << 18;
  require(config.words_per_thread == 1, "1 word per thread");
  require(config.unroll >= 1 && config.unroll <= 256, "bands of 1 to 256 radii");
  require(config.block_size > 0 && config.block_size % kWidestFloats == 0 && config.block_size <= kWidestSweepTile,
          "a block size of 16 to 2048 cells, in steps of 16");
  require(Index{config.block_size} * sweeps.most(&PhaseSweep::open_rows) <= kMaxStackSums, "a smaller block size");
  return config;
}

}  // namespace

bool ConvolutionKernel::accepts(const KernelRequest& request) {
  const FieldRule* rule = as_field_rule(*request.problem.rule);
  // Working the weights out finds mistakes too, which every back end refuses. Replicas in 3D have no ghost slices.
  return rule != nullptr && Sweeps(*rule).any() && request.device.kind != DeviceKind::kReference &&
         !request.as_fields && !request.problem.is_stacked();
}

ConvolutionKernel::ConvolutionKernel(const KernelRequest& request)
    : ConvolutionKernel(request, Sweeps(*as_field_rule(*request.problem.rule))) {}

ConvolutionKernel::ConvolutionKernel(const KernelRequest& request, Sweeps sweeps)
    : FieldKernel(request.problem.rule, sweep_config(request, sweeps)), sweeps_(std::move(sweeps)) {}

std::vector<KernelConfig> ConvolutionKernel::neighbours(DeviceKind kind) const {
  std::vector<KernelConfig> configs = configs_around(config(), kind);
  // Columns and blocks compete for registers.
  const auto [columns, steps, blocks, threads, bits] = config();
  configs.push_back({2 * columns, steps, (blocks + 1) / 2, threads});
  configs.push_back({columns / 2, steps, 2 * blocks, threads});
  return configs;
}

// The last lanes of a row may lie beyond it.
Index ConvolutionKernel::tail_bytes(const Plan& /*plan*/, const Patch& /*patch*/) const {
  return kWidestFloats * kWordBytes;
}

// Each band reads 2 * lag rows more than it completes, so bands are as tall as keeps all processors equally busy.
Tiling ConvolutionKernel::tile(const Plan& plan, const Box& region, int /*depth*/, int sharers) const {
  const DeviceDescription& device = plan.device();
  const bool gpu = device.kind == DeviceKind::kCuda;
  const Box cover = Patch(region, plan.format()).box();
  Tiling tiling{.cover = cover,
                .columns = ceil_div(cover.extent(kX), field_column_cells(config(), device.kind, plan.format())),
                .layers = region.extent(kZ)};
  const Index rows = region.extent(kY);
  const Index pieces_a_band = tiling.columns * tiling.layers;
  const Index lag = sweeps_.most(&PhaseSweep::lag);
  const Index tallest = Index{gpu ? 32 : config().unroll} * (lag + 1);
  const auto threads = [&](int blocks) { return Index{device.processors} * blocks * config().block_size / sharers; };
  // On a small grid, further blocks would mostly read the same rows again.
  const bool is_small = pieces_a_band * rows < lag * threads(config().unroll);
  const Index at_once = gpu ? threads(is_small ? std::min(config().unroll, 2) : config().unroll) : device.processors;
  const Index waves = ceil_div(pieces_a_band * ceil_div(rows, tallest), std::max<Index>(at_once, 1));
  tiling.cut_into_bands(rows, std::clamp<Index>(waves * at_once / pieces_a_band, 1, rows));
  return tiling;
}

std::pair<double, double> ConvolutionKernel::instructions(const Plan& plan) const {
  const bool gpu = plan.device().kind == DeviceKind::kCuda;
  double reading = 0;
  std::vector<unsigned> swept;
  for (const PhaseSweep& sweep : sweeps_.phases) {
    reading += sweep.operations + (gpu ? sweep.loads / config().words_per_thread : sweep.loads + 2 * sweep.open_rows);
    swept.push_back(sweep.swept);
  }
  return {reading, cell_instructions(plan, 1) + plain_sum_instructions(plan, swept)};
}

KernelCost ConvolutionKernel::cost(const Plan& plan) const {
  // A GPU has twice as many units for floats as for gates.
  const double gates_each = plan.device().kind == DeviceKind::kCuda ? 0.65 : 1;
  const auto [reading, updating] = instructions(plan);
  return {.field_gates = gates_each * (reading + updating) / real(std::ssize(sweeps_.phases))};
}

// The rows that a band only reads count for their share of a cell's instructions.
PassWork ConvolutionKernel::count(const Plan& plan, const Pass& pass) const {
  const bool gpu = plan.device().kind == DeviceKind::kCuda;
  const auto [reading, updating] = instructions(plan);
  const double read_rows = 2.0 * sweeps_.most(&PhaseSweep::lag);
  PassWork work{.generations = 1};
  for (const Sweep& sweep : pass.sweeps) {
    const Tiling& tiling = sweep.tiling;
    const double tasks = real(gpu ? ceil_div(tiling.pieces(), config().block_size) : tiling.pieces());
    const double rows = real(tiling.band_rows) + read_rows * reading / (reading + updating);
    const double columns = gpu ? config().block_size * config().words_per_thread
                               : real(round_up(sweep.region.extent(kX), kWidestFloats)) / real(tiling.columns);
    work.tasks += tasks;
    work.rows += real(tiling.pieces()) * rows;
    work.words += tasks * columns * rows;
    work.longest_rows = std::max(work.longest_rows, read_rows + 1);
    work.bytes += real(Patch(sweep.region, plan.format()).bytes()) * (2 + read_rows / real(tiling.band_rows));
    // Replicas share their layers.
    work.bytes += real(sweep.region.cells() * packed_cell_bytes(plan.fields()->program().layers)) /
                  real(plan.problem().replicas ? tiling.layers : 1);
    work.cells += real(sweep.region.cells());
    work.working_bytes += 2 * real(sweep.store.patch.bytes());
  }
  work.keep_busiest_share(plan.device().processors);
  return work;
}

std::vector<Program> ConvolutionKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  const bool gpu = device.kind == DeviceKind::kCuda;
  Program program = field_program(plan, 1, device);
  program.main =
      gpu ? "kernels/convolution/templates/convolution.cu" : "kernels/convolution/templates/convolution_host.cpp";
  program.files["kernels/generated_sweep_config.hpp"] = fmt::format(
      "namespace halocell::kernel {{\nconstexpr int kColumns = {}, {} = {};\n}}\n",
      gpu ? config().words_per_thread : device.vector_bits / kWordBits, gpu ? "kResidentBlocks" : "kTileColumns",
      gpu ? config().unroll : field_column_cells(config(), device.kind, plan.format()));
  program.files["kernels/generated_sweeps.hpp"] = sweep_code(*plan.fields(), sweeps_);
  // AVX2 came together with these instructions.
  if (!gpu && device.vector_bits >= 256) program.flags.emplace_back("-mfma");
  return {program};
}

}  // namespace halocell::kernels
