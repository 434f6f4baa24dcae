#include "kernels/streamed/family.hpp"

#include <cstddef>
#include <cstring>

#include "compiler/bitblast/streamed_program.hpp"
#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"
#include "device/device.hpp"
#include "kernels/common/arguments.hpp"
#include "kernels/common/pass_kernels.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/common/templates.hpp"
#include "kernels/common/tile_runner.hpp"
#include "kernels/streamed/config.hpp"
#include "kernels/streamed/host_tiling.hpp"
#include "kernels/streamed/stream_source.hpp"
#include "kernels/streamed/templates/stream_sweep.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {
namespace {

/// Keeps the rule's table and random key on a device.
class StreamTables : public Stepper {
 public:
  StreamTables(const Problem& problem, Device& device);

  const kernel::StreamGrid& grid() const { return grid_; }
  std::byte* parameter_table() const override { return random_.get(); }
  std::vector<Word> parameter_words(const std::vector<Replica>& replicas) const override;

 private:
  Buffer table_;
  Buffer random_;
  kernel::StreamGrid grid_{};
};

using kernel::RandomKey;

void append_random_key(const Replica& replica, std::vector<Word>& words) {
  const std::vector<double> chances = replica.rule->chances();
  RandomKey random{.keys = kernel::round_keys(random_key(replica.seed))};
  std::vector<Word> digits(chances.size() * kWordBits);
  for (std::size_t k = 0; k < chances.size(); ++k) {
    const std::uint64_t threshold = threshold_of(chances[k]);
    random.certain |= static_cast<Word>(threshold >> kWordBits) << k;
    for (std::size_t digit = 0; digit < kWordBits; ++digit) {
      if ((threshold >> (kWordBits - 1 - digit) & 1) == 0) continue;
      digits[(digit / 4 * chances.size() + k) * 4 + digit % 4] = ~Word{0};
      random.groups = std::max(random.groups, static_cast<Word>(digit / 4 + 1));
    }
  }
  const std::size_t head = words.size();
  words.resize(head + sizeof random / kWordBytes);
  std::memcpy(&words[head], &random, sizeof random);
  words.insert(words.end(), digits.begin(), digits.end());
}

std::vector<Word> random_keys_of(const std::vector<Replica>& replicas) {
  std::vector<Word> words;
  for (const Replica& replica : replicas) {
    if (!replica.rule->chances().empty()) append_random_key(replica, words);
  }
  return words;
}

std::vector<Word> StreamTables::parameter_words(const std::vector<Replica>& replicas) const {
  return random_keys_of(replicas);
}

/// Stacked replicas each count z from 0.
Point live_end(const Problem& problem) {
  Point end = problem.live_box().high;
  if (problem.is_stacked() && problem.is_dead(kZ)) end[kZ] = problem.replica_depth();
  return end;
}

StreamTables::StreamTables(const Problem& problem, Device& device)
    : table_(upload(device, problem.rule->lowering().table())),
      random_(upload(device, random_keys_of(problem.replicas_at(0)))),
      grid_{.size = size_of(problem),
            .live_low = triple_of(problem.live_box().low),
            .live_high = triple_of(live_end(problem)),
            .table = reinterpret_cast<const Word*>(table_.get()),
            .random = reinterpret_cast<const RandomKey*>(random_.get())} {}

kernel::StreamSweep stream_sweep(const Sweep& sweep, std::byte* from, std::byte* to) {
  const Tiling& tiling = sweep.tiling;
  const Point& low = tiling.cover.low;
  const Point size = tiling.cover.size();
  const Patch& patch = sweep.store.patch;
  return {.from = corner_of(sweep, from),
          .to = corner_of(sweep, to),
          .row_words = patch.row_words(),
          .slice_words = patch.slice_words(),
          .plane_words = patch.plane_words(),
          .corner = {low[kX] / kWordBits, low[kY], low[kZ]},
          .extent = {size[kX] / kWordBits, size[kY], size[kZ]},
          .generation = generation_of(sweep.store, from),
          .next_generation = generation_of(sweep.store, to),
          .columns = tiling.columns,
          .layers = tiling.layers,
          .bands = tiling.bands,
          .band_rows = static_cast<int>(tiling.band_rows)};
}

class GpuStreamedStepper final : public StreamTables {
 public:
  GpuStreamedStepper(const Plan& plan, const std::vector<std::string>& cubins, Device& device)
      : StreamTables(plan.problem(), device), config_(plan.config()), kernels_(config_, cubins, device) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    kernel::StreamPass arguments{grid()};
    for (std::size_t i = 0; i < pass.sweeps.size(); ++i) arguments.sweeps[i] = stream_sweep(pass.sweeps[i], from, to);
    kernels_.launch(stream, pass, stream_blocks(most_pieces(pass), config_), arguments);
  }
  KernelReport report() const override { return kernels_.report(); }

 private:
  KernelConfig config_;
  PassKernels kernels_;
};

class CpuStreamedStepper final : public StreamTables {
 public:
  CpuStreamedStepper(const Plan& plan, const std::string& binary, Device& device, int parts)
      : StreamTables(plan.problem(), device), tiles_(plan, binary, device, parts) {}

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override {
    std::vector<kernel::StreamSweep> sweeps;
    sweeps.reserve(pass.sweeps.size());
    for (const Sweep& sweep : pass.sweeps) sweeps.push_back(stream_sweep(sweep, from, to));
    tiles_.run(stream, pass, [&](std::size_t i, Index tile) { return kernel::StreamTile{&grid(), &sweeps[i], tile}; });
  }

 private:
  TileRunner<kernel::StreamTile> tiles_;
};

std::map<std::string, int> host_stream_constants(const Plan& plan, const WordProgram& program, int parts) {
  const int dimensions = plan.problem().dimensions();
  const Box drawn = drawn_box(program, dimensions);
  return {{"kVectorBytes", plan.device().vector_bits / 8},
          {"kParts", parts},
          {"kHoldsRows", program.holds_rows ? 1 : 0},
          {"kChances", drawn.empty() ? 0 : program.results.at(Routine::kChances)},
          {"kFirstDrawnWord", drawn.low[kX]},
          {"kFirstDrawnRow", drawn.low[kY]},
          {"kFirstDrawnStep", drawn.low[kZ]},
          {"kDrawnWords", drawn.extent(kX)},
          {"kDrawnRows", drawn.extent(kY)},
          {"kDrawnSteps", drawn.extent(kZ)},
          {"kMaxDrawnSteps", max_drawn_steps(program, plan.config(), dimensions)}};
}

}  // namespace

bool StreamedKernel::accepts(const KernelRequest& request) {
  return request.problem.rule->lowering().program().has_value();
}

StreamedKernel::StreamedKernel(const KernelRequest& request) : planes_(request.problem.rule->lowering().planes()) {
  const auto& [problem, device, block, wanted, as_fields] = request;
  const Lowering& lowering = problem.rule->lowering();
  const RowProgram rows = *lowering.program();
  name_ = std::holds_alternative<DecisionDiagram>(lowering.form) ? "look-up" : lowering.method;
  config_ = wanted ? *wanted : default_stream_config(device, rows, problem, block);
  check_stream_config(config_, device, rows, problem);
  wraps_rows_ = !shares_lanes(config_) && stream_wraps_rows(problem, block);
  if (shares_lanes(config_)) {
    for (const int depth : pass_depths(config_, device.kind))
      programs_[depth] = write_out_whole_rows(fused_program(rows, depth, problem.has_dead_edge()), config_.unroll);
  } else if (device.kind == DeviceKind::kCuda) {
    programs_[1] = write_out(rows, config_.words_per_thread, config_.unroll);
    check_room_for_draws(config_, deepest());
  } else {
    HostVectors vectors = choose_host_vectors(request, rows, config_);
    programs_[1] = std::move(vectors.program);
    parts_ = vectors.parts;
  }
}

KernelConfig StreamedKernel::unfused_config(const Plan& plan) const {
  const Problem& problem = plan.problem();
  return unfused_stream_config(plan.device(), *problem.rule->lowering().program(), problem, plan.partition().largest());
}

Index StreamedKernel::tail_bytes(const Plan& plan, const Patch& patch) const {
  return stream_tail_bytes(config_, plan.problem().dimensions(), patch);
}

std::optional<int> StreamedKernel::gates(const Plan& /*plan*/) const {
  return static_cast<int>(ceil_div(deepest().count(Operation::kGate),
                                   Index{config_.words_per_thread} * config_.unroll * config_.fused_steps));
}

Tiling StreamedKernel::tile(const Plan& plan, const Box& region, int depth, int sharers) const {
  const Problem& problem = plan.problem();
  if (plan.device().kind != DeviceKind::kCuda)
    return tile_host_stream(problem, region, deepest(), config_, parts_, plan.device(), sharers);
  // Each of stacked replicas has bands of its own.
  const Index stacked = problem.is_stacked() ? region.extent(kZ) / problem.replica_depth() : 1;
  Box first = region.grown({shares_lanes(config_) ? depth : 0, 0, 0});
  first.high[kZ] = region.low[kZ] + region.extent(kZ) / stacked;
  Tiling tiling = tile_gpu_stream(first, problem.dimensions(), programs_.at(depth), config_, plan.device(),
                                  sharers * static_cast<int>(stacked));
  tiling.cover.high[kZ] = region.high[kZ];
  tiling.bands *= stacked;
  return tiling;
}

std::vector<Program> StreamedKernel::programs(const Plan& plan, const DeviceDescription& device) const {
  Generated generated{{"kernels/streamed/templates/routines.hpp"}};
  if (device.kind != DeviceKind::kCuda) {
    generated.constants = host_stream_constants(plan, deepest(), parts_);
    generated.code = stream_source(plan, deepest(), 1);
    return {program_of("kernels/streamed/templates/streamed_host.cpp", generated, device)};
  }
  generated.includes.emplace_back("kernels/streamed/templates/gpu_draws.hpp");
  std::vector<Program> all;
  for (const int depth : pass_depths(config_, device.kind)) {
    const WordProgram& program = programs_.at(depth);
    generated.constants = {{"kThreads", config_.block_size},
                           {"kResidentBlocks", resident_stream_threads(program) / config_.block_size},
                           {"kKeptLanes", kept_stream_lanes(config_)}};
    generated.code = stream_source(plan, program, depth);
    all.push_back(program_of("kernels/streamed/templates/streamed.cu", generated, device));
  }
  return all;
}

std::unique_ptr<Stepper> StreamedKernel::load(const Plan& plan, const std::vector<std::string>& binaries,
                                              Device& device) const {
  if (plan.device().kind == DeviceKind::kCuda) return std::make_unique<GpuStreamedStepper>(plan, binaries, device);
  return std::make_unique<CpuStreamedStepper>(plan, binaries.front(), device, parts_);
}

}  // namespace halocell::kernels
