// A rule that is written in C++, on cells of typed fields. Its text is its reference semantics, and kernels compile
// that.
#pragma once

#include <filesystem>

#include "compiler/ir/field_program.hpp"
#include "compiler/ir/parameters.hpp"
#include "compiler/passes/usage.hpp"

namespace halocell {

class FieldRule final : public Rule {
 public:
  /// A stored rule's text came out of a checkpoint or a record. It can be planned and forecast, but never compiled.
  enum class Origin { kBuiltIn, kNamedByUser, kStored };

  /// Throws InputError for a parameter that the program lacks, or that is out of its range.
  FieldRule(std::string name, std::shared_ptr<const FieldProgram> program, const Parameters& given, Origin origin,
            std::optional<std::filesystem::path> file = {}, std::vector<bool> is_open = {});

  std::string name() const override { return name_; }
  /// Those that a soup or a pattern can start a cell in.
  int states() const override { return 256; }
  int dimensions() const override { return program_->dimensions; }
  int reach() const override { return program_->reach(); }
  std::string_view source() const override;
  Parameters parameters() const override { return values_; }
  bool is_random() const override { return program_->draws_random_numbers; }
  std::vector<Observable> observables() const override;
  int period() const override;
  std::vector<Colour> colours() const override;
  /// It throws: the reference device runs the C++ itself.
  State next(const Neighbourhood& cells) const override;
  Lowering lower() const override;

  const FieldProgram& program() const { return *program_; }
  const Fields& fields() const { return program_->fields; }
  const std::optional<std::filesystem::path>& file() const { return file_; }
  /// Of two values with one name, the later counts.
  RulePointer with(const Parameters& given) const;
  /// With its tables filled, which is then no built-in rule any more.
  RulePointer with_program(FieldProgram program) const;
  /// The same rule, for a kernel that must also serve `others`. The parameters in which they differ stay open in its
  /// formulas. Throws InputError if one of those sets a field's range.
  RulePointer among(std::span<const RulePointer> others) const;
  /// The same for a parameter that a schedule changes.
  RulePointer opened(std::string_view parameter) const;
  /// With these values of its parameters, and the others open. Throws ir::Obstacle.
  ir::Formulas formulas_with(std::span<const std::optional<double>> values) const;
  /// Nothing if the rule cannot be written out as formulas.
  const std::optional<ir::Usage>& usage() const;
  /// Of each convolution. Throws InputError if they cannot be worked out, or depend on a parameter that is open.
  const std::vector<Weights>& weights() const;
  /// "mine.hpp, line 3", or the same of a header.
  std::string place_of(int line) const;
  /// Throws InputError for a stored rule.
  void check_may_run() const;

 private:
  struct Used {
    std::once_flag once;
    std::optional<ir::Usage> usage;
    std::mutex weighing;
    std::vector<Weights> weights;
  };

  /// With `of_any_reals`, all parameters that are real numbers stay open.
  std::vector<std::optional<double>> fixed_values(bool of_any_reals) const;

  std::string name_;
  std::shared_ptr<const FieldProgram> program_;
  Parameters values_;
  /// For each parameter, unless it is empty.
  std::vector<bool> is_open_;
  Origin origin_;
  std::optional<std::filesystem::path> file_;
  std::shared_ptr<Used> used_ = std::make_shared<Used>();
};

/// Null for any other kind of rule.
inline const FieldRule* as_field_rule(const Rule& rule) { return dynamic_cast<const FieldRule*>(&rule); }

/// None for any other kind of rule.
inline Fields fields_of(const Rule& rule) {
  return as_field_rule(rule) != nullptr ? as_field_rule(rule)->fields() : Fields{};
}

/// They refer to the program's own text.
std::vector<ParameterRange> parameter_ranges(const FieldProgram& program);

}  // namespace halocell
