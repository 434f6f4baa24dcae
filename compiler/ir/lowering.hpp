// The forms in which kernels take a rule.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "compiler/bitblast/row_program.hpp"
#include "compiler/diagram/decision_diagram.hpp"
#include "compiler/ir/rule.hpp"
#include "compiler/logic/circuit.hpp"

namespace halocell {

/// A circuit runs in the fused template, and the others in the streamed one.
struct Lowering {
  std::variant<StencilCircuit, DecisionDiagram, RowProgram> form;
  /// What users are told that a RowProgram does.
  std::string_view method = "streamed";

  const StencilCircuit& circuit() const { return std::get<StencilCircuit>(form); }
  /// What the streamed template runs. Nothing for a circuit.
  std::optional<RowProgram> program() const;
  /// What that program's routines read.
  std::vector<std::uint32_t> table() const;
};

}  // namespace halocell
