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

ir::Range Field::stored_range() const {
  if (range) return {std::min<ir::Int>(range->low, 0), std::max<ir::Int>(range->high, 0)};
  if (type.kind == FieldType::kReal) return {};
  return ir::range_of_bits(type.kind == FieldType::kBool ? 1 : type.bytes * (type.kind == FieldType::kSigned ? -8 : 8));
}

std::string Field::declaration() const {
  return fmt::format("{} {}{}{}", type.name(), name, length > 0 ? fmt::format("[{}]", length) : "",
                     range ? fmt::format(" from {} to {}", range->low, range->high) : "");
}

std::string Field::outside_range() const {
  return fmt::format("the field {} is outside its range of {} to {}", name, range->low, range->high);
}

int planes_before(const Fields& fields, std::size_t field) {
  int planes = 0;
  for (std::size_t i = 0; i < std::min(field, fields.size()); ++i) planes += fields[i].elements() * fields[i].planes();
  return planes;
}

bool is_finite(const Fields& fields) {
  const auto is_bounded = [](const Field& field) { return field.range || field.type.kind == FieldType::kBool; };
  return !fields.empty() && std::ranges::all_of(fields, is_bounded) && planes_before(fields) <= kMaxFinitePlanes;
}

bool is_ranged(const Fields& fields) {
  return is_finite(fields) && std::ranges::any_of(fields, [](const Field& field) { return field.range.has_value(); });
}

bool is_one_state(const Fields& fields) {
  return is_finite(fields) && fields.size() == 1 && fields[0].length == 0 &&
         ir::Range{0, 255}.contains(fields[0].stored_range());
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
