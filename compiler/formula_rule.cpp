#include "compiler/formula_rule.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/compile.hpp"
#include "compiler/ir/transition.hpp"

namespace halocell {

struct FormulaRule::Interpreter {
  std::once_flag once;
  ir::Formulas formulas;
  std::optional<ir::Transition> transition;
};

std::shared_ptr<FormulaRule::Interpreter> FormulaRule::new_interpreter() { return std::make_shared<Interpreter>(); }

ir::Expression FormulaRule::Inputs::at(const Offset& offset, int plane) const {
  return {&formulas.graph,
          formulas.graph.input({ir::Op::kRead, ir::Type::kWhole, plane, {}, offset}, formulas.values[plane])};
}

ir::Expression FormulaRule::Inputs::passes(int chance) const {
  return {&formulas.graph, formulas.graph.input({ir::Op::kMask, ir::Type::kWhole, chance}, {0, 1})};
}

ir::Expression FormulaRule::Inputs::is_odd() const {
  ir::Graph& graph = formulas.graph;
  return {&graph, graph.input({ir::Op::kResidue, ir::Type::kWhole, ir::kCoordinateSum, {graph.whole(2)}}, {0, 1})};
}

ir::Formulas FormulaRule::formulas() const {
  ir::Formulas formulas{.dimensions = dimensions(), .phases = {{.scheme = scheme()}}};
  formulas.values.assign(soup_planes(), {0, soup_planes() > 1 ? 1 : states() - 1});
  for (const ir::Expression& value : update({formulas})) formulas.phases.front().next.push_back(value.id);
  return formulas;
}

State FormulaRule::next(const Neighbourhood& cells) const {
  std::call_once(interpreter_->once, [&] {
    interpreter_->formulas = formulas();
    interpreter_->transition.emplace(interpreter_->formulas, chances());
  });
  return interpreter_->transition->next(cells);
}

Lowering FormulaRule::lower() const {
  try {
    return compile_states(formulas(), static_cast<int>(chances().size()), reach());
  } catch (const ir::Obstacle& obstacle) {
    throw InputError("rule {} {}. Only --backend reference can run it", in_quotes(name()), obstacle.cause);
  }
}

}  // namespace halocell
