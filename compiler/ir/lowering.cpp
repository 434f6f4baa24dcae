#include "compiler/ir/lowering.hpp"

#include <bit>

#include "compiler/bitblast/row_arithmetic.hpp"

namespace halocell {
namespace {

RowProgram look_up_program(const DecisionDiagram& diagram) {
  const auto planes = bits_for(diagram.states - 1);
  RowBuilder builder;
  Signals inputs;
  for (const Offset& cell : diagram.cells) {
    for (const Signal& plane : builder.planes(planes)) inputs.push_back(plane.at(cell));
  }
  return builder.finish(builder.call(Routine::kLookUp, inputs, planes), 0);
}

}  // namespace

int Lowering::planes() const {
  if (const auto* stencil = std::get_if<StencilCircuit>(&form)) return stencil->planes();
  if (const auto* staged = std::get_if<StagedProgram>(&form)) return staged->planes;
  if (const auto* diagram = std::get_if<DecisionDiagram>(&form)) return bits_for(diagram->states - 1);
  const auto* rows = std::get_if<RowProgram>(&form);
  return rows != nullptr ? static_cast<int>(rows->outputs.size()) : 0;
}

std::optional<RowProgram> Lowering::program() const {
  if (const auto* diagram = std::get_if<DecisionDiagram>(&form)) return look_up_program(*diagram);
  if (const auto* rows = std::get_if<RowProgram>(&form)) return *rows;
  return std::nullopt;
}

std::vector<std::uint32_t> Lowering::table() const {
  const auto* diagram = std::get_if<DecisionDiagram>(&form);
  if (diagram == nullptr) return std::get<RowProgram>(form).table;
  // Beside a region, the planes may spell a state that the rule lacks. With this much to spare no walk leaves the
  // table.
  std::vector<std::uint32_t> entries = diagram->entries;
  entries.resize(entries.size() + std::bit_ceil(static_cast<unsigned>(diagram->states)));
  return entries;
}

}  // namespace halocell
