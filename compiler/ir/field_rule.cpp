#include "compiler/ir/field_rule.hpp"

#include <cmath>

#include "base/error.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"

namespace halocell {

FieldRule::FieldRule(std::string name, std::shared_ptr<const FieldProgram> program, const Parameters& given,
                     Origin origin, std::optional<std::filesystem::path> file)
    : name_(std::move(name)),
      program_(std::move(program)),
      values_(settle_parameters(name_, parameter_ranges(*program_), given)),
      origin_(origin),
      file_(std::move(file)) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const auto& [parameter, value] = values_[i];
    if (program_->parameters[i].type.kind != FieldType::kReal && value != std::floor(value)) {
      throw InputError("parameter {} of {} must be a whole number, not {}", parameter, name_, value);
    }
  }
}

std::string_view FieldRule::source() const { return origin_ == Origin::kBuiltIn ? std::string_view() : program_->text; }

std::vector<Observable> FieldRule::observables() const {
  if (program_->observables.empty()) return Rule::observables();
  std::vector<Observable> all;
  for (const FieldProgram::Observable& declared : program_->observables) {
    all.push_back({declared.name, [index = all.size(), is_total = declared.is_total](const Histogram& histogram) {
                     return histogram.sums[index] / (is_total ? 1 : static_cast<double>(histogram.cells));
                   }});
  }
  return all;
}

State FieldRule::next(const Neighbourhood& /*cells*/) const { throw Failure("{} has fields, and no states", name_); }

Lowering FieldRule::lower() const { throw Failure("{} has fields, and no circuit", name_); }

RulePointer FieldRule::with(const Parameters& given) const {
  return std::make_shared<FieldRule>(name_, program_, given, origin_, file_);
}

void FieldRule::check_may_run() const {
  if (origin_ != Origin::kStored) return;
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
