// The part of Interpreter that has what a rule finds ready: its cell's surroundings, random numbers and <cmath>.
// kernels/fields/templates has the same for the compiler.
#include <cmath>
#include <numbers>

#include "compiler/ir/evaluate.hpp"
#include "rules/cpp/interpreter/interpreter.hpp"

namespace halocell::rules::cpp {
namespace {

using ir::Op;

constexpr int kFarthestOffset = 128;

std::optional<ir::MathFunction> real_function(std::string_view name, bool& is_for_floats) {
  const std::optional<ir::MathFunction> plain = ir::math_function(name);
  is_for_floats = !plain && name.ends_with('f');
  return is_for_floats ? ir::math_function(name.substr(0, name.size() - 1)) : plain;
}

}  // namespace

void Interpreter::bind_site() {
  for (const char* name : {"at", "inside", "chance", "random", "random_bits", "random_below", "fail", "sum_over"})
    bind(name, {shared({.kind = Type::kBuiltIn, .text = name})});
  for (const FieldProgram::Convolution& each : program_.convolutions)
    bind(each.name, {shared({.kind = Type::kBuiltIn, .text = each.name})});
  int place = 0;
  for (const char* name : {"x", "y", "z", "generation", "width", "height", "depth"}) {
    const bool is_side = place >= ir::kFirstSide;
    const bool is_flat = place != ir::kGeneration && place % ir::kFirstSide >= program_.dimensions;
    const ir::Int highest = place == ir::kGeneration ? ir::Int{1} << 62 : kLongestSideOfFormulas;
    const ir::Range range{is_side ? 1 : 0, !is_flat ? highest : is_side ? 1 : 0};
    // A block may start before a dead edge.
    const ir::Int before = radius_ < 0 && !is_side && !is_flat && place != ir::kGeneration ? 1 : 0;
    const Id node = graph_.input({Op::kPlace, ir::Type::kWhole, place++}, {range.low - before, range.high});
    bind(name, frozen(scalar_type(FieldType::kSigned, 8), {node}));
  }
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const FieldProgram::Parameter& declared = program_.parameters[i];
    const TypePointer type = scalar_type(declared.type.kind, declared.type.bytes);
    const ir::Range range = type->is_real() ? ir::Range{}
                                            : ir::Range{static_cast<ir::Int>(declared.range.low),
                                                        static_cast<ir::Int>(declared.range.high)};
    bind(declared.name,
         parameters_[i]
             ? machine_.converted(frozen(double_type(), {graph_.real(ir::Type::kDouble, *parameters_[i])}), type)
             : frozen(type, {graph_.input({Op::kParameter, type->in_graph(), i}, range)}));
  }
}

Value Interpreter::cell_at(const Offset& offset) {
  machine_.spend(100 * static_cast<std::size_t>(cell_type_->slots));
  std::vector<Id> values;
  for (const Field& field : program_.fields) {
    const ir::Type type = scalar_type(field.type.kind, field.type.bytes)->in_graph();
    for (int i = 0; i < field.elements(); ++i)
      values.push_back(graph_.input({Op::kRead, type, std::ssize(values), {}, offset}, field.stored_range()));
  }
  return frozen(cell_type_, std::move(values));
}

Value Interpreter::neighbour(const Offset& offset) {
  const auto is_within = [&](int along, int axis) {
    return std::abs(along) <= (axis < program_.dimensions ? radius_ : 0);
  };
  if (is_within(offset.x, 0) && is_within(offset.y, 1) && is_within(offset.z, 2)) return cell_at(offset);
  machine_.fault_if(graph_.whole(1), radius_ < 0 ? "a block's update cannot read other cells"
                                                 : "at() reads beyond the declared RADIUS or DIMENSIONS");
  return cell_at({});
}

Value Interpreter::at_offsets(const Values& offsets, const std::function<Value(const Offset&)>& value_at) {
  if (offsets.empty() || offsets.size() > 3) machine_.give_up("has too few or too many offsets");
  std::array<Id, 3> along{graph_.whole(0), graph_.whole(0), graph_.whole(0)};
  for (std::size_t axis = 0; axis < offsets.size(); ++axis) {
    along[axis] = machine_.scalar(machine_.converted(offsets[axis], int_type()));
    if (!ir::Range{-kFarthestOffset, kFarthestOffset}.contains(graph_.range(along[axis])))
      machine_.give_up("has an offset that may be of any size");
  }
  // From this value on along this axis.
  const std::function<Value(std::array<int, 3>, int)> from = [&](std::array<int, 3> place, int axis) {
    if (axis == 3) return value_at({place[0], place[1], place[2]});
    const auto here = [&] {
      if (axis < 2) place[axis + 1] = static_cast<int>(graph_.range(along[axis + 1]).low);
      return from(place, axis + 1);
    };
    if (place[axis] == graph_.range(along[axis]).high) return here();
    return either(graph_.binary(Op::kEqual, along[axis], graph_.whole(place[axis])), here, [&] {
      ++place[axis];
      return from(place, axis);
    });
  };
  return from({static_cast<int>(graph_.range(along[0]).low), 0, 0}, 0);
}

Value Interpreter::draw(const std::string& name, const Values& arguments, int site) {
  if (arguments.size() != (name == "chance" || name == "random_below" ? 1U : 0U))
    machine_.give_up("gives " + name + " the wrong arguments");
  const Id count = machine_.branch->slots[site];
  machine_.branch->slots[site] = graph_.binary(Op::kAdd, count, graph_.whole(1));
  if (is_ranged(program_.fields)) machine_.note_write(site);
  if (name == "random")
    return frozen(scalar_type(FieldType::kReal, 4), {graph_.input({Op::kRandom, ir::Type::kFloat, site, {count}})});
  if (name == "random_bits") {
    return frozen(scalar_type(FieldType::kUnsigned, 4),
                  {graph_.input({Op::kRandomBits, ir::Type::kWhole, site, {count}}, ir::range_of_bits(32))});
  }
  const bool is_chance = name == "chance";
  const Id given = machine_.scalar(machine_.converted(arguments[0], is_chance ? double_type() : int_type()));
  if (!is_chance)
    machine_.fault_if(graph_.binary(Op::kLess, given, graph_.whole(1)), "random_below() needs a bound of at least 1");
  const ir::Node node{
      is_chance ? Op::kChance : Op::kRandomBelow, ir::Type::kWhole, site, {count, given, machine_.reached()}};
  const ir::Range range{0, is_chance ? 1 : std::max<ir::Int>(graph_.range(given).high - 1, 0)};
  return frozen(is_chance ? bool_type() : int_type(), {graph_.input(node, range)});
}

Value Interpreter::shape(const std::string& name, const Value& radius) {
  const Id given = machine_.scalar(machine_.converted(radius, double_type()));
  const double r = ir::to_real(graph_[given].value);
  if (!graph_.is_constant(given) || !(r >= 0 && r <= kFarthestOffset))
    machine_.give_up("has a radius that is not fixed");
  const auto reach = [&](int axis) { return axis < program_.dimensions ? static_cast<int>(r) : 0; };
  Type made{Type::kShape};
  for (int z = -reach(2); z <= reach(2); ++z) {
    for (int y = -reach(1); y <= reach(1); ++y) {
      machine_.spend(100 * static_cast<std::size_t>(reach(0)));
      for (int x = -reach(0); x <= reach(0); ++x) {
        if (name == "box" ||
            (name == "disc" ? x * x + y * y + z * z <= r * r : std::abs(x) + std::abs(y) + std::abs(z) <= r))
          made.shape.push_back({x, y, z});
      }
    }
  }
  return {shared(std::move(made))};
}

Value Interpreter::sum_over(const Value& cells, const Value& function) {
  Value total = machine_.number(int_type(), 0);
  const auto term = [&](const Offset& offset) { return invoke(function, {neighbour(offset)}); };
  for (const Offset& offset : cells.type->shape) total = machine_.infix("+", total, term(offset));
  if (cells.type->kind == Type::kShape) return total;

  // The last index of the weights runs along x.
  const std::function<void(const Value&, const Offset&)> add = [&](const Value& weights, const Offset& offset) {
    if (weights.type->kind != Type::kArray) {
      total = machine_.infix("+", total, machine_.infix("*", weights, term(offset)));
      return;
    }
    const int length = weights.type->length;
    for (int i = 0; i < length; ++i)
      add(machine_.element(weights, graph_.whole(i)), {i - length / 2, offset.x, offset.y});
  };
  add(cells, {});
  return total;
}

Value Interpreter::sin_turns(const Value& turns) {
  const auto real = [&](double value) { return frozen(double_type(), {graph_.real(ir::Type::kDouble, value)}); };
  const auto with = [&](const Value& a, std::string_view sign, const Value& b) { return machine_.infix(sign, a, b); };
  const Value near_zero = with(turns, "-", library_function("floor", {with(turns, "+", real(0.25))}));
  const Value folded = either(
      machine_.truth(with(near_zero, ">", real(0.25))), [&] { return with(real(0.5), "-", near_zero); },
      [&] { return Value(near_zero); });
  const Value angle = with(real(2 * std::numbers::pi), "*", folded);
  Value series = real(1);
  for (int power = 21; power > 1; power -= 2)
    series = with(real(1), "-", with(with(with(series, "*", angle), "*", angle), "/", real(power * (power - 1))));
  return with(angle, "*", series);
}

Value Interpreter::portable_exp(const Value& power) {
  const bool is_float = power.type->in_graph() == ir::Type::kFloat;
  const TypePointer type = scalar_type(FieldType::kReal, is_float ? 4 : 8);
  const auto real = [&](double value) { return frozen(type, {graph_.real(type->in_graph(), value)}); };
  const auto with = [&](const Value& a, std::string_view sign, const Value& b) { return machine_.infix(sign, a, b); };
  const auto choose = [&](const Value& condition, const Value& a, const Value& b) {
    return frozen(type, {graph_.select(machine_.truth(condition), machine_.scalar(a), machine_.scalar(b))});
  };
  const Value x = machine_.converted(power, type);
  const Value rounder = real(is_float ? 0x1.8p23 : 0x1.8p52);
  const Value twos = with(with(with(x, "*", real(std::numbers::log2e)), "+", rounder), "-", rounder);
  const Value rest = with(with(x, "-", with(twos, "*", real(is_float ? 0x1.62e4p-1 : 0x1.62e42feep-1))), "-",
                          with(twos, "*", real(is_float ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33)));
  double factorial = is_float ? 5040 : 6227020800;
  Value series = real(1 / factorial);
  for (int term = is_float ? 7 : 13; term > 0; --term)
    series = with(with(series, "*", rest), "+", real(1 / (factorial /= term)));
  const Value scaled = library_function("times_two_to", {series, twos});
  return choose(with(x, "<", real(is_float ? -87 : -708)), real(0),
                choose(with(x, "<=", real(is_float ? 88.72 : 709.78)), scaled, with(x, "*", real(HUGE_VAL))));
}

bool Interpreter::is_library_function(const std::string& name) {
  bool is_for_floats = false;
  return is_among(name, " min max swap clamp abs lowest_bit sin_turns cos_turns portable_exp box diamond disc ") ||
         real_function(name, is_for_floats);
}

Value Interpreter::library_function(const std::string& name, const Values& arguments) {
  const auto choose = [&](const Value& condition, const Value& a, const Value& b) {
    return either(
        machine_.truth(condition), [&] { return Value(a); }, [&] { return Value(b); });
  };
  bool is_for_floats = false;
  const std::optional<ir::MathFunction> function = real_function(name, is_for_floats);
  const int wanted = function ? function->operands : name == "clamp" ? 3 : is_among(name, " min max swap ") ? 2 : 1;
  if (std::ssize(arguments) != wanted) machine_.give_up("gives " + name + " the wrong arguments");
  const Value& a = arguments.front();
  const Value& b = arguments.back();
  if (name == "min") return choose(machine_.infix("<", b, a), b, a);
  if (name == "max") return choose(machine_.infix("<", a, b), b, a);
  if (name == "swap") {
    if (a.type->slots != b.type->slots) machine_.give_up("swaps things that are not alike");
    const std::vector<Id> held = machine_.load(a);
    machine_.store(a, machine_.load(b));
    machine_.store(b, held);
    return {};
  }
  if (name == "clamp") return library_function("min", {library_function("max", {a, arguments[1]}), b});
  if (name == "abs" && a.type->is_real()) return library_function("fabs", arguments);
  if (name == "abs")
    return choose(machine_.infix("<", a, machine_.number(int_type(), 0)), machine_.prefix("-", a),
                  machine_.prefix("+", a));
  if (name.ends_with("_turns")) {
    const Value turns = machine_.converted(a, double_type());
    const Value quarter = frozen(double_type(), {graph_.real(ir::Type::kDouble, 0.25)});
    return sin_turns(name == "sin_turns" ? turns : machine_.infix("+", turns, quarter));
  }
  if (name == "portable_exp") return portable_exp(a);
  if (name == "lowest_bit") {
    const Value bits = machine_.converted(a, scalar_type(FieldType::kUnsigned, 8));
    Value place = machine_.number(int_type(), 0);
    for (int bit = 63; bit >= 0; --bit) {
      const Value shifted = machine_.infix(">>", bits, machine_.number(int_type(), bit));
      place =
          choose(machine_.infix("&", shifted, machine_.number(int_type(), 1)), machine_.number(int_type(), bit), place);
    }
    return place;
  }
  if (!function) return shape(name, a);
  is_for_floats |= a.type->in_graph() == ir::Type::kFloat && b.type->in_graph() == ir::Type::kFloat;
  const TypePointer type = scalar_type(FieldType::kReal, is_for_floats ? 4 : 8);
  ir::Node node{Op::kCall, type->in_graph(), function->number};
  for (const Value& argument : arguments) node.operands.push_back(machine_.scalar(machine_.converted(argument, type)));
  return frozen(type, {graph_.make(std::move(node))});
}

Value Interpreter::call_built_in(const std::string& name, const Values& arguments, const Values& template_arguments) {
  const auto sum = std::ranges::find(program_.convolutions, name, &FieldProgram::Convolution::name);
  if (sum != program_.convolutions.end()) return convolved(sum - program_.convolutions.begin());
  if (name == "at") return at_offsets(arguments, [&](const Offset& offset) { return neighbour(offset); });
  if (name == "inside") {
    return at_offsets(arguments, [&](const Offset& offset) {
      const Offset along{offset.x, program_.dimensions > 1 ? offset.y : 0, program_.dimensions > 2 ? offset.z : 0};
      if (std::max({std::abs(along.x), std::abs(along.y), std::abs(along.z)}) > std::abs(radius_))
        machine_.give_up("asks inside() about a cell beyond its radius");
      return frozen(bool_type(), {graph_.input({.op = Op::kInside, .offset = along}, {0, 1})});
    });
  }
  if (name == "chance" || name.starts_with("random")) {
    const ir::Int site =
        template_arguments.empty() ? ir::kSites - 1 : machine_.constant(template_arguments[0], "a site");
    return draw(name, arguments, static_cast<int>(std::clamp<ir::Int>(site, 0, ir::kSites - 1)));
  }
  if (name == "fail" && arguments.size() == 1) {
    machine_.fault_if(graph_.whole(1), arguments[0].type->text);
    return {};
  }
  if (name == "sum_over" && arguments.size() == 2) return sum_over(arguments[0], arguments[1]);
  if (!is_library_function(name)) machine_.give_up("gives " + name + " the wrong arguments");
  return library_function(name, arguments);
}

}  // namespace halocell::rules::cpp
