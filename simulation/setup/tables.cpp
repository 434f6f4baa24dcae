// Writes the values of a C++ rule's tables into its text, where compilers, checkpoints and forecasts all find them.
#include "io/tables/tables.hpp"

#include <fmt/ranges.h>

#include <map>

#include "base/text.hpp"
#include "plan/field_tile.hpp"
#include "rules/cpp/program_reader.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

std::string literal_of(double value, const FieldProgram::Table& table) {
  const FieldType& type = table.type;
  if (!stored_bits(type, value))
    throw InputError("it has {}, which is no {}, as the table {} needs", value, type.name(), table.name);
  if (type.kind != FieldType::kReal) return fmt::format("{:.0f}{}", value + 0.0, value >= 0x1p63 ? "U" : "");
  return type.bytes == 4 ? fmt::format("{:.8e}f", static_cast<float>(value)) : fmt::format("{:.16e}", value);
}

std::string initialiser(std::span<const double> values, std::span<const Index> shape,
                        const FieldProgram::Table& table) {
  if (shape.empty()) return literal_of(values.front(), table);
  const std::size_t each = values.size() / shape.front();
  std::vector<std::string> parts(shape.front());
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = initialiser(values.subspan(i * each, each), shape.subspan(1), table);
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

}  // namespace

RulePointer with_tables(const RulePointer& rule, const ProblemRequest& request, Setup& setup) {
  const FieldRule* fields = as_field_rule(*rule);
  const std::vector<FieldProgram::Table> tables =
      fields != nullptr ? fields->program().tables : std::vector<FieldProgram::Table>{};
  std::map<std::size_t, std::string, std::greater<>> files;
  for (const Sourced& given : request.tables) {
    given.parse([&](const std::string& text) {
      const auto [name, file] = split_named(text);
      if (!files.emplace(index_named(tables, name, "table", *rule), file).second)
        throw InputError("--table {} is given more than once", name);
    });
  }
  for (std::size_t i = 0; i < tables.size() && !request.is_only_timed; ++i) {
    if (tables[i].first == tables[i].end && !files.contains(i))
      throw InputError("the table {0} of {1} has no values: give --table {0}=FILE", tables[i].name, rule->name());
  }
  if (files.empty()) return rule;
  std::string text = fields->program().text;
  for (const auto& [index, file] : files) {
    const FieldProgram::Table& table = tables[index];
    const std::vector<double> values = io::read_numbers(file, table.shape);
    const std::size_t length = table.end - table.first;
    const std::string line_ends(std::ranges::count(text.substr(table.first, length), '\n'), '\n');
    text.replace(table.first, length,
                 "= " + with_origin(file, [&] { return initialiser(values, table.shape, table); }) + line_ends);
    setup.spared.emplace_back(file);
  }
  return fields->with_program(rules::read_field_program(text, rule->name()));
}

}  // namespace halocell::simulation
