#include "io/patterns/golly_view.hpp"

#include "compiler/ir/field_rule.hpp"
#include "io/patterns/golly_grid.hpp"
#include "rules/catalogue.hpp"
#include "rules/golly/background.hpp"

namespace halocell::io {

Point golly_corner(const Problem& problem) {
  return problem.plane ? problem.plane->corner : golly_origin(problem.size) * -1;
}

std::string rule_to_embed(const Problem& problem) {
  const Rule& rule = *problem.rule;
  if (rule.source().empty() || rules::file_of(rule) || problem.has_fields()) return "";
  return fmt::format("@RULE {}\n{}", rule.name(), rule.source());
}

int golly_states(const Problem& problem) {
  const Rule& rule = *problem.rule;
  return problem.has_fields() ? static_cast<int>(fields_of(rule).front().stored_range().high) + 1 : rule.states();
}

TileSource as_golly_shows(const std::filesystem::path& path, const Problem& problem, Index generation,
                          const TileSource& source) {
  const State background = rules::golly_background(*problem.rule, generation);
  if (problem.plane && problem.plane->background != background) {
    throw InputError(
        "{} cannot hold generation {}, in which all the empty space is in state {}: write it to .npy or .h5",
        path.string(), generation, problem.plane->background);
  }
  return [&source, background](const Box& band) {
    Tile tile = source(band);
    tile.swap_with_zero(background);
    return tile;
  };
}

}  // namespace halocell::io
