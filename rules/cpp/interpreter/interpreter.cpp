#include "rules/cpp/interpreter/interpreter.hpp"

#include <fmt/format.h>

#include "rules/cpp/program_reader.hpp"

namespace halocell::rules {
namespace cpp {

Interpreter::Interpreter(const FieldProgram& program, std::span<const std::optional<double>> parameters,
                         ir::Graph& graph)
    : program_(program), parameters_(parameters), graph_(graph), file_(parse_file(preprocessed(program.plain_code))) {
  for (const Syntax& declaration : file_) add_global(declaration);
  if (phases_.size() != program.phases.size()) machine_.give_up("has a phase within an #if or a macro");
  Type cell{Type::kStruct};
  for (const Field& field : program.fields) {
    const TypePointer scalar = scalar_type(field.type.kind, field.type.bytes);
    cell.members.push_back({field.name, field.length > 0 ? array_type(scalar, field.length) : scalar, cell.slots});
    cell.slots += field.elements();
  }
  cell_type_ = shared(std::move(cell));
  for (const char* name : {"Cell", "Neighbour"})
    known_globals_[name] = Value{shared({.kind = Type::kTypeName, .inner = cell_type_})};
}

ir::Phase Interpreter::phase(std::size_t index) {
  const FieldProgram::Phase& declared = program_.phases[index];
  const int line = phases_[index]->line;
  const int cells = declared.scheme.cells(program_.dimensions);
  graph_.set_line(line);
  radius_ = cells > 1 ? -1 : declared.radius;
  // The first slots count each site's draws.
  machine_.branch = Branch{std::vector(ir::kSites, graph_.whole(0)), {}};
  scope_ = nullptr;
  bind_site();

  std::vector<Id> before;
  for (int k = 0; k < cells; ++k)
    std::ranges::copy(machine_.load(cell_at({k & 1, k >> 1 & 1, k >> 2})), std::back_inserter(before));
  const Value updated = machine_.variable(cells > 1 ? array_type(cell_type_, cells) : cell_type_, before);
  bind(cells > 1 ? "block" : "cell", updated);
  const Syntax body{Syntax::kFunction, "", line, {{Syntax::kType, "void"}, {}, {Syntax::kList}, (*phases_[index])[0]}};
  invoke({shared({.kind = Type::kFunction, .functions = {&body}, .scope = scope_})}, {});

  graph_.set_line(line);
  ir::Phase phase{declared.scheme, line, machine_.load(updated), {}};
  auto value = phase.next.begin();
  for (int k = 0; k < cells; ++k) {
    for (const Field& field : program_.fields) {
      for (int i = 0; i < field.elements(); ++i, ++value) {
        if (!field.range) continue;
        Id is_outside = graph_.binary(ir::Op::kOr, graph_.binary(ir::Op::kLess, *value, graph_.whole(field.range->low)),
                                      graph_.binary(ir::Op::kLess, graph_.whole(field.range->high), *value));
        // What a block sets beyond a dead edge is lost.
        if (cells > 1) {
          const Id is_inside = graph_.input({.op = ir::Op::kInside, .offset = {k & 1, k >> 1 & 1, k >> 2}}, {0, 1});
          is_outside = graph_.binary(ir::Op::kAnd, is_outside, is_inside);
        }
        machine_.fault_if(is_outside, field.outside_range());
      }
    }
  }
  phase.faults = std::exchange(machine_.faults, {});
  return phase;
}

}  // namespace cpp

ir::Formulas formulas_of(const FieldProgram& program, std::span<const std::optional<double>> parameters) {
  ir::Formulas formulas{.dimensions = program.dimensions};
  cpp::Interpreter interpreter(program, parameters, formulas.graph);
  for (std::size_t i = 0; i < program.phases.size(); ++i) formulas.phases.push_back(interpreter.phase(i));
  for (const Field& field : program.fields) {
    if (is_finite(program.fields))
      formulas.values.insert(formulas.values.end(), field.elements(), field.stored_range());
  }
  return formulas;
}

}  // namespace halocell::rules
