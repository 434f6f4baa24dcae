#include "kernels/streamed/host_tiling.hpp"

#include <cmath>

#include "kernels/common/tile_runner.hpp"
#include "kernels/streamed/config.hpp"

namespace halocell::kernels {
namespace {

Index vector_lanes(const DeviceDescription& device) { return std::max(device.vector_bits / kWordBits, 1); }

Index replicas_stacked_in(const Problem& problem, const Box& region) {
  return problem.is_stacked() ? region.extent(kZ) / problem.replica_depth() : 1;
}

/// As if each piece were a tile: so many that the tiles come out even among the threads.
Index host_stream_bands(Index pieces, Index cells, Index steps, int lead, Index threads) {
  const Index turns = ceil_div(pieces * ceil_div(steps, 1024 + 32 * Index{lead}), threads);
  return std::max<Index>(std::min({turns * threads / pieces, steps / (1 + lead), cells / pieces / kMinTileCells}), 1);
}

/// The steps that the busiest thread takes.
Index busiest_steps(const Tiling& tiling, int lead, int parts, Index threads) {
  return ceil_div(host_tiles(tiling, parts), threads) * (tiling.band_rows + lead);
}

/// Of cells and of random bits, in a step.
int loads_of(const WordProgram& program) {
  const int draws = program.calls(Routine::kChances);
  return program.count(Operation::kPlane) + (draws > 0 ? draws * program.results.at(Routine::kChances) : 0);
}

/// In gates, roughly. Each part is loaded and stored on its own, and a routine goes through all the lanes.
double vector_step_cost(const WordProgram& program, int parts) {
  constexpr double kRoutineGates = 1000;
  const int accesses = loads_of(program) + 2 * static_cast<int>(program.outputs.size());
  return 2.5 * program.count(Operation::kGate) + 3.0 * program.count(Operation::kShift) +
         program.count(Operation::kRotation) + 2.0 * accesses * parts +
         kRoutineGates * (program.calls(Routine::kLookUp) + program.calls(Routine::kOutline) * (2 + parts) / 3.0);
}

}  // namespace

Box drawn_box(const WordProgram& program, int dimensions) {
  Box box;
  for (const auto& [operation, first, words, first_bits, last_bits] : program.drawn_rows()) {
    const Point low = dimensions == 3 ? Point{first.x, first.y, first.z} : Point{first.x, 0, first.y};
    box = box.hull(Box::of_size({words, 1, 1}).shifted(low));
  }
  return box;
}

Index max_drawn_steps(const WordProgram& program, const KernelConfig& config, int dimensions) {
  constexpr Index kDrawnWords = Index{1} << 15;
  const Index steps = std::clamp<Index>(kDrawnWords / config.block_size / config.unroll, 8, 128);
  return program.lead + (dimensions > 1 ? steps : 1);
}

HostVectors choose_host_vectors(const KernelRequest& request, const RowProgram& rows, const KernelConfig& config) {
  constexpr double kWorthwhile = 0.9;
  // Each part lengthens the code of every load, and a compiler takes many seconds over too many.
  constexpr int kMaxLoads = 512;
  const Index lanes = vector_lanes(request.device);
  const Index row_words = Patch(request.block, {}).row_words();
  const WordProgram any_rows = write_out(rows, 1, config.unroll);
  const bool may_hold_rows =
      stream_wraps_rows(request.problem, request.block) && any_rows.calls(Routine::kOutline) == 0;
  double least = HUGE_VAL;
  HostVectors best;
  for (int parts = 1; parts <= lanes; parts *= 2) {
    const WordProgram program =
        may_hold_rows && row_words * parts == lanes ? write_out_whole_rows(rows, config.unroll) : any_rows;
    const Tiling tiling = tile_host_stream(request.problem, request.block, program, config, parts, request.device, 1);
    if (parts > 1 && (tiling.columns > 1 || parts * loads_of(program) > kMaxLoads)) continue;
    const double steps = real(busiest_steps(tiling, program.lead, parts, 1)) / real(tiling.columns);
    const double cost = steps * real(ceil_div(row_words, lanes / parts)) * vector_step_cost(program, parts);
    if (cost >= kWorthwhile * least) continue;
    least = cost;
    best = {program, parts};
  }
  return best;
}

Tiling tile_host_stream(const Problem& problem, const Box& region, const WordProgram& program,
                        const KernelConfig& config, int parts, const DeviceDescription& device, int sharers) {
  const int dimensions = problem.dimensions();
  const Patch cover(region, {});
  // Each of stacked replicas has bands of its own.
  const Index stacked = replicas_stacked_in(problem, region);
  const Index steps = region.extent(stream_axis(dimensions)) / stacked;
  Tiling tiling{.cover = cover.box(),
                .columns = ceil_div(cover.row_words(), round_down(config.block_size, vector_lanes(device)) / parts),
                .layers = ceil_div(region.extent(layer_axis(dimensions)), config.unroll)};
  const Index pieces = tiling.columns * tiling.layers;
  const Index threads = ceil_div(device.processors, sharers);
  const Index wanted =
      host_stream_bands(pieces, cover.box().cells() / stacked, steps, program.lead, ceil_div(threads, stacked));
  const Index fewest =
      program.calls(Routine::kChances) == 0
          ? wanted
          : round_up(ceil_div(steps, max_drawn_steps(program, config, dimensions) - program.lead), wanted);
  const auto with_bands = [&](Index bands) {
    tiling.cut_into_bands(steps, bands);
    tiling.bands *= stacked;
    return tiling;
  };
  // Shorter bands fill the parts that layers leave empty, but repeat more of the lead.
  const Index busy = std::min(threads, pieces * stacked * wanted);
  Tiling best = with_bands(fewest);
  for (Index bands = fewest + 1; bands <= std::min(steps, round_up(fewest, wanted * parts)); ++bands) {
    if (busiest_steps(with_bands(bands), program.lead, parts, busy) < busiest_steps(best, program.lead, parts, busy))
      best = tiling;
  }
  return best;
}

}  // namespace halocell::kernels
