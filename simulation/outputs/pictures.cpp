#include "simulation/outputs/pictures.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "io/images/colour_map.hpp"

namespace halocell {

Shown shown_by(const OutputRequest& request, const FieldRule& rule) {
  const FieldProgram& program = rule.program();
  const std::vector<std::string> names = program.quantities();
  if (!request.shown) {
    return {static_cast<int>(program.has_picture ? names.size() : program.observables.size()),
            request.colour_range ? request.colour_range : program.picture_range};
  }
  const auto found = std::ranges::find(names, lower_case(*request.shown), lower_case);
  if (found == names.end()) {
    throw InputError("{} has nothing called {} to show, only: {}", rule.name(), in_quotes(*request.shown),
                     fmt::join(std::set(names.begin(), names.end()), ", "));
  }
  return {static_cast<int>(found - names.begin()), request.colour_range};
}

ValueMap take_values(const OutputRequest& request, const Box& window, Simulation& simulation) {
  const Plan& plan = simulation.plan();
  return simulation.means(window, request.picture_side, shown_by(request, *plan.fields()).quantity);
}

Picture take_picture(const OutputRequest& request, const Box& window, Simulation& simulation) {
  const Plan& plan = simulation.plan();
  if (plan.fields() != nullptr)
    return coloured(take_values(request, window, simulation), shown_by(request, *plan.fields()).range);
  return picture_of(*plan.problem().rule, [&](const StateWeights& weights) {
    return simulation.density(window, request.picture_side, weights);
  });
}

void save_picture(const std::filesystem::path& path, const Picture& picture, const World& world) {
  world.on_root([&] { write_png(path, picture); });
}

}  // namespace halocell
