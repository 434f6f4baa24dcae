#include "compiler/ir/field_rule.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/compile.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"
#include "compiler/ir/translation.hpp"

namespace halocell {

FieldRule::FieldRule(std::string name, std::shared_ptr<const FieldProgram> program, const Parameters& given,
                     Origin origin, std::optional<std::filesystem::path> file, std::vector<bool> is_open)
    : name_(std::move(name)),
      program_(std::move(program)),
      values_(settle_parameters(name_, parameter_ranges(*program_), given)),
      is_open_(std::move(is_open)),
      origin_(origin),
      file_(std::move(file)) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const auto& [parameter, value] = values_[i];
    if (program_->parameters[i].type.kind != FieldType::kReal && value != std::floor(value)) {
      throw InputError("parameter {} of {} must be a whole number, not {}", parameter, name_, value);
    }
  }
  if (program_->bounds.empty()) return;
  auto bounded = std::make_shared<FieldProgram>(*program_);
  for (const auto& [field, parameter, added] : bounded->bounds)
    bounded->fields[field].range->high = static_cast<ir::Int>(values_[parameter].value) + added;
  program_ = std::move(bounded);
}

std::string_view FieldRule::source() const {
  return origin_ == Origin::kBuiltIn ? std::string_view() : without_origins(program_->text);
}

std::vector<Observable> FieldRule::observables() const {
  if (program_->observables.empty()) return Rule::observables();
  std::vector<Observable> all;
  for (const FieldProgram::Observable& declared : program_->observables) {
    all.push_back({declared.name, [index = all.size(), is_mean = declared.kind == FieldProgram::Observable::kMean](
                                      const Histogram& histogram) {
                     return histogram.sums[index] / (is_mean ? static_cast<double>(histogram.cells) : 1);
                   }});
  }
  return all;
}

State FieldRule::next(const Neighbourhood& /*cells*/) const { throw Failure("{} has fields, and no states", name_); }

int FieldRule::period() const {
  return std::ranges::max(program_->phases, {}, [](const auto& phase) { return phase.scheme.period; }).scheme.period;
}

std::vector<Colour> FieldRule::colours() const {
  const std::vector<FieldProgram::NamedState>& named = program_->named_states;
  if (std::ranges::none_of(named, [](const auto& state) { return state.colour.has_value(); })) return {};
  // The others go from black to white.
  const auto highest = static_cast<int>(std::max<ir::Int>(fields().front().stored_range().high, 1));
  std::vector<Colour> all(states());
  for (int state = 0; state <= highest; ++state) all[state].fill(static_cast<std::uint8_t>(255 * state / highest));
  for (const FieldProgram::NamedState& state : named) all[state.value] = state.colour.value_or(all[state.value]);
  return all;
}

std::vector<std::optional<double>> FieldRule::fixed_values(bool of_any_reals) const {
  std::vector<std::optional<double>> given(values_.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (of_any_reals && program_->parameters[i].type.kind == FieldType::kReal) continue;
    if (is_open_.empty() || !is_open_[i]) given[i] = values_[i].value;
  }
  return given;
}

ir::Formulas FieldRule::formulas_with(std::span<const std::optional<double>> values) const {
  if (program_->layers.empty()) return program_->formulas_of(*program_, values);
  FieldProgram with_layers = *program_;
  std::ranges::copy(program_->layers, std::back_inserter(with_layers.fields));
  return program_->formulas_of(with_layers, values);
}

const std::optional<ir::Usage>& FieldRule::usage() const {
  std::call_once(used_->once, [&] {
    try {
      used_->usage = ir::usage_of(formulas_with(fixed_values(true)));
    } catch (const ir::Obstacle&) {
    }
  });
  return used_->usage;
}

const std::vector<Weights>& FieldRule::weights() const {
  const std::scoped_lock lock(used_->weighing);
  if (used_->weights.size() == program_->convolutions.size()) return used_->weights;
  try {
    return used_->weights = program_->weights_of(*program_, fixed_values(false));
  } catch (const ir::Obstacle& obstacle) {
    throw InputError("a convolution's weights cannot be worked out: {} {}", place_of(obstacle.line), obstacle.cause);
  }
}

std::string FieldRule::place_of(int line) const {
  const FieldProgram::Place place = program_->place_of(line);
  return line > 0 ? fmt::format("{}, line {}", place.header.empty() ? name_ : place.header, place.line) : name_;
}

Lowering FieldRule::lower() const {
  if (!program_->layers.empty()) return {ir::Obstacle{0, "has the layer " + program_->layers.front().name}};
  for (const FieldProgram::Convolution& each : program_->convolutions) {
    if (each.phases == 0) continue;
    return {
        ir::Obstacle{each.line, is_ranged(fields())
                                    ? "convolves cells that are kept as bits. Without ranges it would be far quicker"
                                    : fmt::format("declares a convolution in {}s", program_->sum_type(each).name())}};
  }
  const auto real = std::ranges::find(fields(), FieldType::kReal, [](const Field& field) { return field.type.kind; });
  if (real != fields().end())
    return {ir::Obstacle{program_->field_lines[real - fields().begin()], "declares a " + real->type.name()}};
  const auto with_range = [&](const Field& field, int high) {
    return translated_name(program_->text)
               ? fmt::format("{}=hc.Field(\"{}\", 0, {})", field.name, replaced(field.type.name(), "_t", ""), high)
               : fmt::format("FIELD({}, {}, 0, {})", field.type.name(), field.name, high);
  };
  for (std::size_t i = 0; i < fields().size(); ++i) {
    const Field& field = fields()[i];
    const int line = program_->field_lines[i];
    if (!field.range && field.type.kind != FieldType::kBool) {
      return {ir::Obstacle{line, fmt::format("gives {} no range, as {} would", field.name, with_range(field, 3))}};
    }
    if (planes_before(fields(), i + 1) > kMaxFinitePlanes) return {ir::Obstacle{line, "takes a cell past 64 bits"}};
  }
  try {
    ir::Formulas whole = formulas_with(fixed_values(false));
    for (const ir::Id id : is_ranged(fields()) ? std::vector<ir::Id>{} : whole.graph.needed(whole.roots())) {
      if ((whole.graph.facts(id).sources & ir::kOnChance) == 0) continue;
      throw ir::Obstacle{
          whole.graph.facts(id).line,
          fmt::format(
              "draws for one cell at a time. With a range, as in {}, it would draw other numbers for whole words",
              with_range(fields().front(), 1))};
    }
    std::vector<int> radii(program_->phases.size());
    std::ranges::transform(program_->phases, radii.begin(), &FieldProgram::Phase::radius);
    return compile_formulas(std::move(whole), radii, reach());
  } catch (const ir::Obstacle& obstacle) {
    if (obstacle.is_mistake) throw InputError("{} {}", place_of(obstacle.line), obstacle.cause);
    return {obstacle};
  }
}

RulePointer FieldRule::among(std::span<const RulePointer> others) const {
  std::vector<bool> is_open = is_open_;
  is_open.resize(values_.size());
  for (const RulePointer& other : others) {
    const Parameters values = other->parameters();
    for (std::size_t i = 0; i < values.size(); ++i) is_open[i] = is_open[i] || values[i] != values_[i];
  }
  for (const FieldProgram::Bound& bound : program_->bounds) {
    if (!is_open[bound.parameter]) continue;
    throw InputError("replicas cannot differ in {}, which sets the range of the field {}: use 'halocell sweep'",
                     values_[bound.parameter].name, fields()[bound.field].name);
  }
  return std::make_shared<FieldRule>(name_, program_, values_, origin_, file_, std::move(is_open));
}

RulePointer FieldRule::opened(std::string_view parameter) const {
  const auto index = static_cast<std::size_t>(find_parameter(values_, parameter) - values_.data());
  for (const FieldProgram::Bound& bound : program_->bounds) {
    if (bound.parameter != index) continue;
    throw InputError("{} cannot have a schedule, since it sets the range of the field {}", parameter,
                     fields()[bound.field].name);
  }
  std::vector<bool> is_open = is_open_;
  is_open.resize(values_.size());
  is_open[index] = true;
  return std::make_shared<FieldRule>(name_, program_, values_, origin_, file_, std::move(is_open));
}

RulePointer FieldRule::with_program(FieldProgram program) const {
  return std::make_shared<FieldRule>(name_, std::make_shared<const FieldProgram>(std::move(program)), values_,
                                     origin_ == Origin::kBuiltIn ? Origin::kNamedByUser : origin_, file_);
}

RulePointer FieldRule::with(const Parameters& given) const {
  return std::make_shared<FieldRule>(name_, program_, given, origin_, file_);
}

void FieldRule::check_may_run() const {
  if (origin_ != Origin::kStored) return;
  if (translated_name(program_->text)) {
    throw InputError(
        "the rule {} is a program, and halocell runs none that you have not named: give --rule with the "
        "file that defines it",
        name_);
  }
  throw InputError(
      "the rule {0} is a program, and halocell runs none that you have not named: give --rule {0}. If you lack that "
      "file, its text is in the checkpoint's attribute rule_source; read it before you run it",
      name_);
}

std::vector<ParameterRange> parameter_ranges(const FieldProgram& program) {
  std::vector<ParameterRange> ranges;
  ranges.reserve(program.parameters.size());
  for (const FieldProgram::Parameter& each : program.parameters) {
    ranges.push_back({each.name, each.default_value, each.range.low, each.range.high, each.meaning});
  }
  return ranges;
}

}  // namespace halocell
