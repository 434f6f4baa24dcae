#include "compiler/bitblast/streamed_program.hpp"

#include <functional>
#include <utility>

#include "compiler/bitblast/blaster.hpp"

namespace halocell {
namespace {

/// Copies a program into a builder, with other signals for its planes and masks. Shifts along the stream are moved down
/// to those.
class Copier {
 public:
  /// A plane or a mask, so many steps ahead.
  using Leaf = std::function<Signal(const Operation&, int)>;

  Copier(const RowProgram& program, int dimensions, RowBuilder& builder, Leaf leaf)
      : program_(program),
        along_(dimensions == 3 ? &Offset::z : &Offset::y),
        builder_(builder),
        leaf_(std::move(leaf)) {}

  Signals outputs() {
    Signals all;
    for (const int output : program_.outputs) all.push_back(copy(output, 0));
    while (!unfilled_.empty()) {
      const auto [memory, next] = unfilled_.back();
      unfilled_.pop_back();
      builder_.remember(memory, copy(next, 0));
    }
    return all;
  }

 private:
  Signal copy(int signal, int ahead) {
    if (const auto known = copies_.find({signal, ahead}); known != copies_.end()) return known->second;
    const Signal copied = made(program_.operations[signal], ahead);
    return copies_[{signal, ahead}] = copied;
  }

  Signal made(Operation operation, int ahead) {
    if (operation.kind == Operation::kShift) {
      ahead += std::exchange(operation.offset.*along_, 0);
      return copy(operation.operands.front(), ahead).at(operation.offset);
    }
    if (operation.kind == Operation::kPlane || operation.kind == Operation::kMask) return leaf_(operation, ahead);
    if (operation.kind == Operation::kRemembered)
      return unfilled_.emplace_back(builder_.memory(), program_.memories[operation.value]).first;
    if (operation.kind == Operation::kResult)
      return builder_.call(Routine::kOutline, {}, program_.results.at(Routine::kOutline))[operation.value];
    for (int& operand : operation.operands) operand = copy(operand, ahead).index;
    Offset step;
    step.*along_ = operation.kind == Operation::kGate ? 0 : ahead;
    return builder_.add(operation).at(step);
  }

  const RowProgram& program_;
  int Offset::*along_;
  RowBuilder& builder_;
  Leaf leaf_;
  std::map<std::pair<int, int>, Signal> copies_;
  std::vector<std::pair<Signal, int>> unfilled_;
};

/// Sets signals against the stream's direction.
struct Stream {
  int dimensions = 2;

  Signal at(Signal signal, int ahead) const {
    return signal.at(dimensions == 3 ? Offset{0, 0, ahead} : Offset{0, ahead});
  }
  /// The same, from what was worked out `newest` steps ahead and is remembered since.
  Signal recalled(Signal signal, int ahead, int newest) const {
    signal = at(signal, newest);
    for (; ahead < newest; ++ahead) signal = signal.previous();
    return signal;
  }
};

RowProgram blasted(const ir::Formulas& formulas, Streaming streaming) {
  const std::vector<ir::Id>& next = formulas.phases.front().next;
  RowBuilder builder;
  std::vector<UniformBit> uniforms;
  Blaster blaster(formulas, next, builder, streaming, uniforms);
  Signals outputs;
  for (std::size_t i = 0; i < next.size(); ++i)
    std::ranges::copy(blaster.bits_of(next[i], ir::planes_of(formulas.values[i])), std::back_inserter(outputs));
  return builder.finish(outputs, streaming.lead, streaming.outline);
}

/// The even cells are updated `radius` steps ahead of the odd ones, which take the same draws.
RowProgram on_checkerboard(const RowProgram& update, Stream stream, int chances, int radius) {
  RowBuilder builder;
  const Signals draws = chances > 0 ? builder.call(Routine::kChances, {}, chances) : Signals{};
  const auto updated = [&](const Signals& planes, Signal is_due, const std::function<Signal(Signal, int)>& at) {
    Signals next = Copier(update, stream.dimensions, builder, [&](const Operation& leaf, int ahead) {
                     return at((leaf.kind == Operation::kMask ? draws : planes)[leaf.value], ahead);
                   }).outputs();
    for (std::size_t i = 0; i < next.size(); ++i) next[i] = select(is_due, next[i], at(planes[i], 0));
    return next;
  };
  // A ghost cell beyond a mirror is read only by the cell that it mirrors, which is then odd. So it too stays as it is.
  const Signals halfway =
      updated(builder.planes(static_cast<int>(update.outputs.size())), ~builder.odd() & builder.inside(),
              [&](Signal signal, int ahead) { return stream.at(signal, ahead); });
  return builder.finish(
      updated(halfway, builder.odd(), [&](Signal signal, int ahead) { return stream.recalled(signal, ahead, radius); }),
      2 * radius);
}

}  // namespace

RowProgram streamed_program(const ir::Formulas& formulas, int chances, int reach) {
  const Stream stream{formulas.dimensions};
  if (formulas.phases.front().scheme.kind == Scheme::kCheckerboard)
    return on_checkerboard(blasted(formulas, {formulas.dimensions}), stream, chances, reach / 2);
  const RowProgram update =
      blasted(formulas, {.dimensions = formulas.dimensions, .reach = reach, .calls_routines = true});
  // A slice that has been loaded for a sum is not loaded again for its own update.
  const bool keeps_slices = formulas.dimensions == 3 && reach == 1 && update.outputs.size() == 1 && update.lead == 2;
  RowBuilder builder;
  const Signals outputs = Copier(update, formulas.dimensions, builder, [&](const Operation& leaf, int ahead) {
                            if (leaf.kind == Operation::kMask)
                              return builder.call(Routine::kChances, {}, chances)[leaf.value];
                            return stream.recalled(builder.add(leaf), ahead, keeps_slices && ahead == 0 ? 1 : ahead);
                          }).outputs();
  return builder.finish(outputs, update.lead, update.table);
}

// Each generation runs a slice ahead of the next, which remembers the slices that it needs. So does the first, which
// then does not wait for its loads.
RowProgram fused_program(const RowProgram& program, int generations, bool has_dead_edge) {
  const Stream stream{3};
  RowBuilder builder;
  Signals cells = builder.planes(static_cast<int>(program.outputs.size()));
  for (int done = 0; done < generations; ++done) {
    for (Signal& plane : cells) plane = done > 0 && has_dead_edge ? plane & builder.inside() : plane;
    cells = Copier(program, stream.dimensions, builder, [&](const Operation& leaf, int ahead) {
              return stream.recalled(cells[leaf.value], ahead, done > 0 ? 1 : 2);
            }).outputs();
  }
  return builder.finish(cells, 2 * generations + 1);
}

StencilCircuit stencil_of(const RowProgram& program) {
  const auto planes = static_cast<int>(program.outputs.size());
  StencilCircuit circuit{.row = {3 * planes, {}, {}}, .column = {9 * planes, {}, {}}};
  for (int input = 0; input < circuit.row.inputs; ++input) circuit.row.outputs.push_back(input);
  std::map<std::pair<int, Offset>, int> known;
  const std::function<int(int, Offset)> signal_of = [&](int signal, Offset at) {
    const auto& [kind, value, offset, in] = program.operations[signal];
    if (kind == Operation::kShift) return signal_of(in[0], at + offset);
    if (kind == Operation::kPlane) {
      return circuit.column_input(static_cast<StencilCircuit::Row>(at.y + 1),
                                  StencilCircuit::row_input(static_cast<StencilCircuit::Column>(at.x + 1), value));
    }
    if (!known.contains({signal, at})) {
      std::array<int, 3> operands{};
      std::ranges::transform(in, operands.begin(), [&](int operand) { return signal_of(operand, at); });
      const int table = kind == Operation::kGate ? value : 0xFF * value;
      known[{signal, at}] = circuit.column.add(table, operands[0], operands[1], operands[2]);
    }
    return known.at({signal, at});
  };
  for (const int output : program.outputs) circuit.column.outputs.push_back(signal_of(output, {}));
  return pruned(std::move(circuit));
}

}  // namespace halocell
