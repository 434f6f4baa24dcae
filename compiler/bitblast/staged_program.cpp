#include "compiler/bitblast/staged_program.hpp"

#include <fmt/format.h>

#include <ranges>

#include "compiler/bitblast/step_program.hpp"

namespace halocell {
namespace {

/// For a word of cells. A compiler takes several seconds over more, and the fields kernel is then about as quick.
constexpr int kMaxPhaseGates = 1500;
constexpr int kMaxColours = 16;

Signal residue_bit(RowBuilder& builder, int axis, int modulus, int bit) {
  return builder.add({Operation::kResidue, bit, {axis, modulus}});
}

Signal has_colour(RowBuilder& builder, const Scheme& scheme, int dimensions, int colour) {
  Signal holds = builder.constant(scheme.kind != Scheme::kCheckerboard || colour == 0);
  for (int axis = 0; axis < dimensions && scheme.kind != Scheme::kSynchronous; ++axis) {
    if (scheme.kind == Scheme::kCheckerboard) {
      holds = holds ^ residue_bit(builder, axis, 2, 0);
      continue;
    }
    for (int bit = 0; 1 << bit < scheme.period; ++bit, colour /= 2) {
      Signal is_set = residue_bit(builder, axis, scheme.period, bit);
      if (scheme.kind == Scheme::kMargolus) is_set = is_set ^ residue_bit(builder, ir::kGeneration, 2, 0);
      holds = holds & (colour % 2 != 0 ? is_set : ~is_set);
    }
  }
  return holds;
}

/// Each cell takes its own part of what its block's first cell works out.
Signals from_blocks(const Signals& block, int planes, int dimensions, const Scheme& scheme) {
  RowBuilder& builder = *block.front().builder;
  const int cells = scheme.cells(dimensions);
  Signals own(block.size() - static_cast<std::size_t>(cells - 1) * planes, builder.constant(false));
  for (int k = 0; k < cells; ++k) {
    const Signal is_here = has_colour(builder, scheme, dimensions, k);
    for (int i = 0; i < std::ssize(own); ++i) {
      const Signal& part = block[i < planes ? k * planes + i : (cells - 1) * planes + i];
      own[i] = select(is_here, part.at({-(k & 1), -(k >> 1 & 1), -(k >> 2)}), own[i]);
    }
  }
  return own;
}

void note_places(const ir::Graph& graph, const ir::Phase& phase, StagedProgram& program) {
  constexpr std::array kNames{"x", "y", "z", "generation", "width", "height", "depth"};
  for (const ir::Id id : graph.needed(phase.roots())) {
    const ir::Node& node = graph[id];
    if (node.op != ir::Op::kPlace && node.op != ir::Op::kResidue) continue;
    const auto axis = static_cast<std::size_t>(node.value);
    const auto modulus = static_cast<int>(graph.range(id).high) + 1;
    if (node.op == ir::Op::kPlace || (axis != ir::kGeneration && kGroupWords % modulus != 0)) {
      // The name itself has no line, so it is that of its first user.
      int line = graph.facts(id).line;
      for (const ir::Id user : graph.needed(phase.roots()) | std::views::reverse) {
        if (node.op == ir::Op::kPlace && std::ranges::count(graph[user].operands, id) != 0)
          line = graph.facts(user).line;
      }
      throw ir::Obstacle{line, fmt::format("reads {}{}", kNames.at(axis),
                                           axis < ir::kGeneration    ? ", and not just modulo 2 or 4"
                                           : axis == ir::kGeneration ? ", and not just its remainder"
                                                                     : "")};
    }
    if (program.residue_line == 0) program.residue_line = graph.facts(id).line;
    if (axis == ir::kGeneration)
      program.alternates |= modulus == 2;
    else
      program.periods[axis] = std::max(program.periods[axis], modulus);
  }
  if (kGroupWords % phase.scheme.period != 0 || phase.scheme.colours(program.dimensions) > kMaxColours)
    throw ir::Obstacle{phase.line, "has sublattices with a side other than 2 or 4, or more than 16 of them"};
  for (int axis = 0; axis < program.dimensions; ++axis)
    program.periods[axis] = std::max(program.periods[axis], phase.scheme.period);
  program.alternates |= phase.scheme.kind == Scheme::kMargolus;
}

void add_stages(const ir::Formulas& formulas, const ir::Phase& phase, int radius, Streaming streaming,
                StagedProgram& program) {
  const int last_cell = phase.scheme.cells(program.dimensions) - 1;
  streaming.drawing_cell = {last_cell & 1, last_cell >> 1 & 1, last_cell >> 2};
  RowBuilder builder;
  Blaster blaster(formulas, phase.roots(), builder, streaming, program.uniforms);
  Signals outputs;
  for (std::size_t i = 0; i < phase.next.size(); ++i) {
    const int planes = ir::planes_of(formulas.values[i % formulas.values.size()]);
    std::ranges::copy(blaster.bits_of(phase.next[i], planes), std::back_inserter(outputs));
  }
  for (const ir::Fault& fault : phase.faults) outputs.push_back(blaster.bits_of(fault.condition, 1).front());
  const int gates = builder.finish(outputs, 0).count(Operation::kGate) / phase.scheme.cells(program.dimensions);
  if (gates > kMaxPhaseGates)
    throw ir::Obstacle{phase.line, fmt::format("needs {} gates, and the limit is {}", gates, kMaxPhaseGates)};
  program.gates += gates;
  if (phase.scheme.kind == Scheme::kMargolus) {
    const Signals own = from_blocks(outputs, program.planes, program.dimensions, phase.scheme);
    program.stages.push_back({builder.finish(own, 0), phase.faults, radius});
    return;
  }
  const Signals before = builder.planes(program.planes);
  for (int colour = 0; colour < phase.scheme.colours(program.dimensions); ++colour) {
    const Signal is_due = has_colour(builder, phase.scheme, program.dimensions, colour);
    Signals after = outputs;
    for (int i = 0; i < std::ssize(after); ++i)
      after[i] = select(is_due, outputs[i], i < program.planes ? before[i] : builder.constant(false));
    program.stages.push_back({builder.finish(after, streaming.lead), phase.faults, radius});
  }
}

}  // namespace

StagedProgram staged_program(ir::Formulas formulas, std::vector<ir::Mask> masks, std::span<const int> radii,
                             int reach) {
  StagedProgram program{.dimensions = formulas.dimensions, .planes = 0, .masks = std::move(masks)};
  for (const ir::Range& range : formulas.values) program.planes += ir::planes_of(range);
  for (const ir::Phase& phase : formulas.phases) note_places(formulas.graph, phase, program);
  // Stages that are fused remember what they need without being told.
  const bool is_single = formulas.phases.size() == 1 && formulas.phases.front().scheme.kind == Scheme::kSynchronous;
  for (std::size_t i = 0; i < formulas.phases.size(); ++i) {
    const bool remembers = formulas.dimensions < 3 || is_single;
    add_stages(formulas, formulas.phases[i], radii[i], {formulas.dimensions, remembers ? reach : 0}, program);
  }
  program.graph = std::make_shared<const ir::Graph>(std::move(formulas.graph));
  program.written = std::make_shared<WrittenSteps>();
  return program;
}

}  // namespace halocell
