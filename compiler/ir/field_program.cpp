#include "compiler/ir/field_program.hpp"

#include "base/text.hpp"
#include "compiler/ir/translation.hpp"

namespace halocell {

FieldProgram::Place FieldProgram::place_of(int line) const {
  if (const std::optional<Place> origin = origin_of(text, line)) return *origin;
  Place place{"", 1};
  std::string_view rest = text;
  for (; line > 1 && !rest.empty(); --line, ++place.line) {
    const std::string_view whole = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
    if (!whole.starts_with(kLineMark)) continue;
    const std::string_view mark = whole.substr(kLineMark.size());
    const std::size_t space = std::min(mark.find(' '), mark.size());
    place = {trimmed(mark.substr(space)),
             static_cast<int>(parse_number<unsigned>(mark.substr(0, space)).value_or(1) % (1U << 30)) - 1};
  }
  place.line += line - 1;
  return place;
}

std::vector<FieldProgram::Stage> FieldProgram::stages() const {
  std::vector<Stage> all;
  for (int index = 0; index < std::ssize(phases); ++index) {
    const Phase& phase = phases[index];
    for (int colour = 0; colour < phase.scheme.colours(dimensions); ++colour)
      all.push_back({index, colour, phase.radius});
  }
  return all;
}

int FieldProgram::phase_reach() const {
  int sum = 0;
  for (const Phase& phase : phases) sum += phase.radius * phase.scheme.colours(dimensions);
  return sum;
}

int FieldProgram::reach() const { return std::max({phase_reach(), radius, 1}); }

std::vector<std::string> FieldProgram::quantities() const {
  std::vector<std::string> names(observables.size() + fields.size());
  std::ranges::transform(fields, std::ranges::transform(observables, names.begin(), &Observable::name).out,
                         &Field::name);
  for (const Field& layer : layers) names.push_back(layer.name);
  return names;
}

int fused_phases(const FieldProgram& program, int depth) {
  return depth > 1 ? depth * static_cast<int>(program.phases.size()) : 1;
}

}  // namespace halocell
