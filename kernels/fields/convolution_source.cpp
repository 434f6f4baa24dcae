#include "kernels/fields/convolution_source.hpp"

#include <fmt/format.h>

namespace halocell::kernels {
namespace {

/// dy runs fastest, over `pitch` places. Of mirrored weights there is only the half up to `last_x`.
std::string weight_list(const Weights& weights, int last_x, Index pitch) {
  const Offset& reach = weights.reach();
  std::string text;
  for_each_offset({reach.x, 0, reach.z}, [&](const Offset& term) {
    for (int dy = -reach.y; term.x <= last_x && dy < pitch - reach.y; ++dy) {
      const double weight = dy <= reach.y ? weights.at(term + Offset{0, dy}) : 0;
      text += weight == 0 ? "0," : fmt::format("{:a},", weight);
    }
    text += '\n';
  });
  return text;
}

std::string described(const Plan& plan, std::size_t index) {
  const FieldProgram& program = plan.fields()->program();
  const FieldProgram::Convolution& declared = program.convolutions[index];
  const Weights& weights = plan.fields()->weights()[index];
  const Field& field = program.fields[declared.field];
  const int last_x = weights.is_mirrored() ? 0 : weights.reach().x;
  const Index pitch = round_up(2 * weights.reach().y + 1, 4);  // A GPU loads four at once.
  const int plane = words_before(program.fields, declared.field) + declared.element;
  const bool is_narrow = plane < 64 && ((plan.format().byte_planes | plan.format().half_planes) >> plane & 1) != 0;
  const std::string value = field.type.kind == FieldType::kBool ? "uint8_t" : field.type.name();
  return fmt::format(
      "alignas(16) constexpr {1} kWeights{0}[] = {{{2}}};\n"
      "template <>\nstruct Convolution<{0}> {{\n  using Real = {1};\n  using Value = {3};\n  using Stored = {4};\n"
      "  static constexpr int kIndex = {0}, kX = {5}, kY = {6}, kZ = {7}, kLastX = {8}, kPitch = {9}, kPlane = {10};\n"
      "  static HALOCELL_INLINE const Real* weights() {{ return kWeights{0}; }}\n"
      "  template <class AnyCell>\n  static HALOCELL_INLINE Real of(const AnyCell& cell) {{ return cell.{11}{12}; "
      "}}\n}};\n",
      index, program.sum_type(declared).name(), weight_list(weights, last_x, pitch), value,
      is_narrow || field.type.bytes >= 4 ? value : "u32", weights.reach().x, weights.reach().y, weights.reach().z,
      last_x, pitch, plane, field.name, field.length > 0 ? fmt::format("[{}]", declared.element) : "");
}

}  // namespace

std::string convolution_declarations(const Plan& plan) {
  const std::vector<FieldProgram::Convolution>& all = plan.fields()->program().convolutions;
  std::string text = "#define HALOCELL_CONVOLUTIONS";
  for (std::size_t i = 0; i < all.size(); ++i) text += fmt::format(" HALOCELL_CONVOLUTION({}, {})", all[i].name, i);
  text += fmt::format(
      "\nnamespace halocell::kernel {{\nconstexpr int kConvolutions = {};\ntemplate <int Index>\nstruct Convolution;\n",
      all.size());
  for (std::size_t i = 0; i < all.size(); ++i) text += described(plan, i);
  return text + "}\n";
}

}  // namespace halocell::kernels
