#include "compiler/ir/field_program.hpp"

namespace halocell {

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
  return names;
}

int fused_phases(const FieldProgram& program, int depth) {
  return depth > 1 ? depth * static_cast<int>(program.phases.size()) : 1;
}

}  // namespace halocell
