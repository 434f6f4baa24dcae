// The part of Interpreter that turns a convolution's code into numbers. They go into a kernel as they are, so all
// devices have the same.
#include <fmt/format.h>

#include <cfloat>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/ir/evaluate.hpp"
#include "rules/cpp/interpreter/interpreter.hpp"
#include "rules/cpp/program_reader.hpp"

namespace halocell::rules {
namespace cpp {

Value Interpreter::convolved(std::size_t index) {
  const TypePointer type = scalar_type(FieldType::kReal, program_.sum_type(program_.convolutions[index]).bytes);
  return frozen(type, {graph_.input({ir::Op::kRead, type->in_graph(), cell_type_->slots + ir::Int{1} * index})});
}

Id Interpreter::weight(std::size_t index, std::span<const Id> offsets) {
  const FieldProgram::Convolution& declared = program_.convolutions[index];
  graph_.set_line(declared.line);
  if (weights_.size() != program_.convolutions.size()) machine_.give_up("has a CONVOLUTION within an #if");
  radius_ = 0;
  machine_.branch = Branch{std::vector(ir::kSites, graph_.whole(0)), {}};
  scope_ = nullptr;
  bind_site();
  bind("cell", cell_at({}));
  Value square = machine_.number(int_type(), 0);
  for (int axis = 0; axis < 3; ++axis) {
    const Value along = frozen(int_type(), {offsets[axis]});
    bind(std::string{'d', "xyz"[axis]}, along);
    square = machine_.infix("+", square, machine_.infix("*", along, along));
  }
  bind("distance", library_function("sqrt", {square}));
  const Syntax body{
      Syntax::kFunction, "", declared.line, {{Syntax::kType, "double"}, {}, {Syntax::kList}, (*weights_[index])[0]}};
  return machine_.scalar(invoke({shared({.kind = Type::kFunction, .functions = {&body}, .scope = scope_})}, {}));
}

void Interpreter::check_constant(std::span<const Id> roots, std::span<const Id> offsets) const {
  for (const Id id : graph_.needed(roots, offsets)) {
    const ir::Node& node = graph_[id];
    if (node.op == ir::Op::kParameter) {
      machine_.give_up(
          fmt::format("makes them depend on {}, which therefore can have no schedule and cannot differ "
                      "between replicas. 'halocell sweep' can vary it",
                      program_.parameters[static_cast<std::size_t>(node.value)].name));
    }
    if (node.op != ir::Op::kConstant && node.op < ir::Op::kAdd && std::ranges::count(offsets, id) == 0)
      machine_.give_up("makes them depend on more than the offset, parameters and constants");
  }
}

std::vector<double> Interpreter::weights(std::size_t index, const Offset& box) {
  constexpr double kMaxEvaluations = 1e9;
  std::vector<Id> offsets;
  for (const int reach : {box.x, box.y, box.z})
    offsets.push_back(graph_.input({ir::Op::kRead, ir::Type::kWhole, -1 - std::ssize(offsets)}, {-reach, reach}));
  std::vector<Id> roots{weight(index, offsets)};
  const std::vector<ir::Fault> faults = std::exchange(machine_.faults, {});
  for (const ir::Fault& fault : faults) roots.push_back(fault.condition);
  graph_.set_line(program_.convolutions[index].line);
  check_constant(roots, offsets);
  const auto nodes = static_cast<double>(graph_.needed(roots).size());
  evaluations_ += nodes * (2 * box.x + 1) * (2 * box.y + 1) * (2 * box.z + 1);
  if (evaluations_ > kMaxEvaluations) machine_.give_up("takes too many steps to write out");

  ir::Evaluator evaluator(graph_, roots, offsets);
  std::vector<double> values;
  for_each_offset(box, [&](const Offset& at) {
    const std::span<const ir::Int> results = evaluator(std::array<ir::Int, 3>{at.x, at.y, at.z});
    const auto place = [&] { return fmt::format("at dx = {}, dy = {}, dz = {}", at.x, at.y, at.z); };
    for (std::size_t i = 0; i < faults.size(); ++i) {
      if (results[i + 1] != 0)
        throw ir::Obstacle{faults[i].line, fmt::format("fails {}: {}", place(), faults[i].message)};
    }
    if (!std::isfinite(values.emplace_back(ir::to_real(results[0]))))
      machine_.give_up("gives a NaN or an infinity " + place());
  });
  return values;
}

}  // namespace cpp
namespace {

/// Those that would be denormal become 0, since CPUs take a hundred times as long over them.
void round_weights(std::vector<double>& values, const FieldProgram::Convolution& declared, bool to_floats) {
  const double total = declared.is_normalised ? std::accumulate(values.begin(), values.end(), 0.0) : 1;
  const double size =
      std::accumulate(values.begin(), values.end(), 0.0, [](double sum, double each) { return sum + std::abs(each); });
  if (declared.is_normalised && !(std::abs(total) > 1e-9 * size))
    throw ir::Obstacle{declared.line, "gives weights that add up to 0, and so cannot be normalised"};
  for (double& value : values) {
    value /= total;
    if (to_floats && std::abs(value) > FLT_MAX) throw ir::Obstacle{declared.line, "gives one that no float can hold"};
    value = std::abs(value) < (to_floats ? FLT_MIN : DBL_MIN) ? 0 : to_floats ? static_cast<float>(value) : value;
  }
}

}  // namespace

std::vector<Weights> weights_of(const FieldProgram& program, std::span<const std::optional<double>> parameters) {
  ir::Graph graph;
  cpp::Interpreter interpreter(program, parameters, graph);
  const bool lacks_a_table =
      std::ranges::any_of(program.tables, [](const auto& each) { return each.first == each.end; });
  std::vector<Weights> all;
  for (const FieldProgram::Convolution& declared : program.convolutions) {
    const int radius = declared.radius;
    const Offset box{radius, program.dimensions > 1 ? radius : 0, program.dimensions > 2 ? radius : 0};
    std::vector<double> values = interpreter.weights(all.size(), box);
    // Such a rule is only ever forecast, and then for the dearest weights.
    if (lacks_a_table && std::ranges::count(values, 0.0) == std::ssize(values))
      std::iota(values.begin(), values.end(), 1);
    round_weights(values, declared, program.sum_type(declared).bytes == 4);
    all.emplace_back(box, std::move(values));
  }
  return all;
}

}  // namespace halocell::rules
