#include "simulation/outputs/pictures.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "io/images/colour_map.hpp"
#include "simulation/outputs/formats.hpp"

namespace halocell::simulation {

Shown shown_by(const Outputs& request, const FieldRule& rule) {
  const FieldProgram& program = rule.program();
  const std::vector<std::string> names = program.quantities();
  std::optional<ValueRange> range;
  if (const auto& ends = request.colour_range) range = {ends->front(), ends->back()};
  if (request.show.empty()) {
    return {static_cast<int>(program.has_picture ? names.size() : program.observables.size()),
            range ? range : program.picture_range};
  }
  const auto found = std::ranges::find(names, lower_case(request.show), lower_case);
  if (found == names.end()) {
    throw InputError("{} has nothing called {} to show, only: {}", rule.name(), in_quotes(request.show),
                     fmt::join(std::set(names.begin(), names.end()), ", "));
  }
  return {static_cast<int>(found - names.begin()), range};
}

bool shows_values(const Outputs& request, const Problem& problem) {
  const FieldRule* rule = as_field_rule(*problem.rule);
  return rule != nullptr &&
         (rule->colours().empty() || rule->program().has_picture || !request.show.empty() || request.colour_range);
}

ValueMap take_values(const Outputs& request, const Box& window, engine::Engine& engine) {
  const Plan& plan = engine.plan();
  return engine.means(window, request.picture_size, shown_by(request, *plan.fields()).quantity);
}

io::Picture take_picture(const Outputs& request, const Box& window, engine::Engine& engine) {
  const Plan& plan = engine.plan();
  if (shows_values(request, plan.problem()))
    return io::coloured(take_values(request, window, engine), shown_by(request, *plan.fields()).range);
  return io::picture_of(*plan.problem().rule, [&](const StateWeights& weights) {
    return engine.density(window, request.picture_size, weights);
  });
}

void save_picture(const std::filesystem::path& path, const io::Picture& picture, const comm::World& world) {
  world.on_root([&] { format_of(path).write_picture(path, picture); });
}

}  // namespace halocell::simulation
