#include "compiler/ir/field.hpp"

#include <fmt/ranges.h>

namespace halocell {

std::string FieldType::name() const {
  if (kind == kBool) return "bool";
  if (kind == kReal) return bytes == 4 ? "float" : "double";
  return fmt::format("{}int{}_t", kind == kUnsigned ? "u" : "", 8 * bytes);
}

std::string FieldType::code() const { return fmt::format("{}{}", static_cast<char>(kind), bytes); }

std::vector<FieldType> field_types() {
  using enum FieldType::Kind;
  std::vector<FieldType> types{{kBool, 1}, {kReal, 4}, {kReal, 8}};
  for (const int bytes : {1, 2, 4, 8}) types.insert(types.end(), {{kSigned, bytes}, {kUnsigned, bytes}});
  return types;
}

std::optional<FieldType> field_type_named(std::string_view name) {
  using enum FieldType::Kind;
  if (name.starts_with("std::")) name.remove_prefix(5);
  if (name == "int") return FieldType{kSigned, 4};
  if (name == "unsigned" || name == "unsigned int") return FieldType{kUnsigned, 4};
  const std::vector<FieldType> types = field_types();
  const auto found = std::ranges::find(types, name, &FieldType::name);
  return found != types.end() ? std::optional(*found) : std::nullopt;
}

std::string Field::declaration() const {
  return fmt::format("{} {}{}", type.name(), name, length > 0 ? fmt::format("[{}]", length) : "");
}

int words_before(const Fields& fields, std::size_t field) {
  int words = 0;
  for (std::size_t i = 0; i < std::min(field, fields.size()); ++i) words += fields[i].words();
  return words;
}

int packed_cell_bytes(const Fields& fields) {
  int bytes = 0;
  for (const Field& field : fields) bytes += field.bytes();
  return bytes;
}

std::string describe(const Fields& fields) {
  std::vector<std::string> each(fields.size());
  std::ranges::transform(fields, each.begin(), &Field::declaration);
  return fmt::format("{}", fmt::join(each, ", "));
}

}  // namespace halocell
