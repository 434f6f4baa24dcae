#include "simulation/setup/setup.hpp"

#include "base/text.hpp"
#include "io/rasters/raster.hpp"
#include "plan/walls.hpp"
#include "rules/golly/background.hpp"
#include "simulation/checkpoint/snapshot.hpp"
#include "simulation/setup/boxed_soup.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

constexpr std::array kSizeForms{"W", "WxH", "WxHxD"};

/// A suffix that halocell cannot run is no obstacle where the user has replaced all that it says.
std::optional<io::Grid> grid_of(const std::optional<Sourced>& rule, int dimensions, bool replaced) {
  const std::optional<Sourced> suffix = rule ? io::part_rule(*rule).suffix : std::nullopt;
  if (!suffix) return std::nullopt;
  try {
    return suffix->parse([&](const auto& text) { return io::parse_grid_suffix(text, dimensions); });
  } catch (const InputError&) {
    if (!replaced) throw;
    return std::nullopt;
  }
}

/// A pattern's text has no way to be one-dimensional, so there a single row will do; placing it sees to that.
void check_dimensions(const ProblemRequest& request, const io::PatternHeader& header, const Rule& rule) {
  const bool may_be_a_row = rule.dimensions() == 1 && header.dimensions == 2 && !header.frame_is_exact;
  if (header.dimensions != rule.dimensions() && !may_be_a_row) {
    throw InputError("{} is {}, and the rule {} is {}{}", request.input->string(), dimensional(header.dimensions),
                     rule.name(), dimensional(rule.dimensions()), request.rule || header.rule ? "" : ": give --rule");
  }
}

void check_at(const ProblemRequest& request, const Rule& rule) {
  if (request.at && request.at_axes == 1 && rule.dimensions() > 1) {
    throw InputError("--at needs a number for each axis, and the rule {} is {}", rule.name(),
                     dimensional(rule.dimensions()));
  }
}

void check_start(const ProblemRequest& request, const Rule* rule) {
  const FieldRule* fields = rule != nullptr ? as_field_rule(*rule) : nullptr;
  if (request.soup && request.input) throw InputError("give --soup or --input, not both");
  if (request.soup_box && !request.soup) throw InputError("--soup-box holds a soup, and needs --soup P");
  if (request.symmetry && !request.soup_box) throw InputError("--symmetry is that of a --soup-box, and there is none");
  if (!request.soup && !request.input && (fields == nullptr || !fields->program().has_start)) {
    throw InputError("nothing to start from: give --soup P or --input FILE{}",
                     fields != nullptr ? ", or give the rule a START" : "");
  }
  if (request.at && !request.input && !request.soup_box)
    throw InputError("--at places an --input pattern, and there is none, nor a --soup-box");
  if (request.soup && !(request.soup->density >= 0 && request.soup->density <= 1)) {
    throw InputError("a soup's density must be from 0 to 1, not {}", request.soup->density);
  }
}

/// After the pattern is placed, as each replica gets the same one.
void add_seeds(const ProblemRequest& request, Setup& setup) {
  const io::CheckpointReader* checkpoint = input_checkpoint(setup);
  const io::RunIdentity* input = checkpoint != nullptr ? &checkpoint->header().run : nullptr;
  Problem& problem = setup.problem;
  const std::optional<io::Provenance> provenance = setup.pattern ? setup.pattern->header().provenance : std::nullopt;
  const std::uint64_t stored = input != nullptr ? input->seed : provenance ? provenance->seed.value_or(0) : 0;
  problem.seed = request.seed.value_or(setup.soup ? setup.soup->seed : stored);
  const Index given = replicas_in_input(setup);
  if (std::vector<Replica> replicas = choose_replicas(request, problem, input, given); !replicas.empty()) {
    problem.size[kZ] /= std::max<Index>(given, 1);
    check_limits(problem);
    problem.set_replicas(std::move(replicas));
    setup.seeds_are_open = leaves_seeds_open(request, input);
  }
  if (setup.soup) setup.soup->seed = problem.seed;
}

/// An input of replicas gives each its own cells, as they lie.
void keep_replicas_in_place(const ProblemRequest& request, Setup& setup) {
  if (replicas_in_input(setup) == 0) return;
  const Point all = setup.pattern->header().frame.size();
  const Point each{all[kX], all[kY], all[kZ] / replicas_in_input(setup)};
  if (request.at || (request.size && setup.problem.size != each)) {
    throw InputError("{} holds replicas, which keep their place and their grid of {}", request.input->string(),
                     format_extents(each, setup.problem.dimensions()));
  }
  setup.problem.size = all;
}

bool asks_for_plane(const ProblemRequest& request) { return request.boundary && is_unbounded(request.boundary->text); }

/// Sets the problem's size and boundaries, and the pattern's place.
void settle_grid(const ProblemRequest& request, const io::PatternHeader& header, Setup& setup) {
  Problem& problem = setup.problem;
  if (asks_for_plane(request)) {
    if (!setup.pattern || request.size)
      throw InputError("--boundary unbounded is for an --input, or a --soup-box, and goes with no --size");
    if (replicas_in_input(setup) > 0)
      throw InputError("{} holds replicas, which cannot be unbounded", request.input->string());
    const std::optional<Rim> rim =
        request.boundary->parse([&](const auto& text) { return parse_rim(text, problem.dimensions()); });
    return place_on_plane(request, rim, false, setup);
  }
  const std::optional<io::Grid> rule_grid = grid_of(request.rule, problem.dimensions(), false);
  std::optional<io::Grid> file_grid =
      grid_of(header.rule, problem.dimensions(), rule_grid || (request.size && request.boundary));
  if (!file_grid) file_grid = header.grid;
  std::optional<io::Grid> grid = rule_grid ? rule_grid : file_grid;
  const auto rim_of = [&](const std::optional<io::Grid>& given) {
    return given ? given->rim(problem.dimensions()) : header.rim;
  };
  const std::optional<Rim> rim = rim_of(grid);
  if (grid && grid->is_endless()) {
    if (request.boundary && !request.size)
      throw InputError("--boundary {} needs --size, since the rule's grid is endless", request.boundary->text);
    problem.boundaries = grid->boundaries;
    grid.reset();
  }
  if (!grid && header.frame_is_exact && request.boundary) grid = io::Grid{header.frame.size()};
  if (grid) std::tie(problem.size, problem.boundaries) = std::tie(grid->size, grid->boundaries);
  if (request.size) {
    problem.size =
        request.size->parse([&](const auto& text) { return parse_extents(text, problem.dimensions(), "size"); });
  }
  if (request.boundary) {
    problem.boundaries =
        request.boundary->parse([&](const auto& text) { return parse_boundaries(text, problem.dimensions()); });
  }
  const std::optional<Point> layers = grid || request.size ? std::nullopt : size_of_layers(request, *problem.rule);
  if (layers) problem.size = *layers;
  if (!grid && !request.size && !layers) {
    if (setup.pattern) return place_on_plane(request, rim, rim == rim_of(file_grid), setup);
    throw InputError("{} needs a grid: give --size {}{}", request.soup ? "a soup" : problem.rule->name(),
                     kSizeForms.at(problem.dimensions() - 1),
                     request.soup ? ", or --soup-box for a soup on an empty plane" : "");
  }
  keep_replicas_in_place(request, setup);
  if (setup.pattern) place_on_grid(request, file_grid, setup);
}

State background_of(const io::PatternHeader& header, const Rule& rule, const ProblemRequest& request) {
  if (!header.frame_is_exact) return rules::golly_background(rule, header.generation);
  if (header.background == 0 || (as_field_rule(rule) == nullptr && header.background < rule.states()))
    return header.background;
  throw InputError("the space around the cells of {} is in state {}, which {} cannot start from",
                   request.input->string(), header.background, rule.name());
}

/// Each must give the same problem as the first. They are opened again when they are read, as they may be thousands.
void add_replica_inputs(const ProblemRequest& request, Setup& setup) {
  std::vector<std::string> inputs;
  for (const Sourced& list : request.replicas) std::ranges::copy(replica_inputs(list.text), std::back_inserter(inputs));
  if (inputs.empty()) return;
  ProblemRequest alone = request;
  alone.replicas.clear();
  setup.from_input = [alone](const std::string& input) mutable {
    alone.input = input;
    return resolve(alone);
  };
  const auto described = [](const Setup& start) {
    const Problem& problem = start.problem;
    return fmt::format(
        "{} on {} ({}) at generation {}, from {}", problem.rule->title(),
        format_extents(problem.size, problem.dimensions()), problem.boundary_name(), start.start_generation,
        start.pattern->header().given_fields == 0 ? "states"
                                                  : fmt::format("fields {:#x}", start.pattern->header().given_fields));
  };
  const std::string first = described(setup.from_input(inputs.front()));
  for (const std::string& input : inputs) {
    const Setup start = setup.from_input(input);
    if (input_checkpoint(start) != nullptr || start.problem.plane || start.problem.replicas)
      throw InputError(
          "a replica starts from an array, an image or a pattern on a grid of some --size, and not from {}", input);
    if (described(start) != first)
      throw InputError("replicas share a grid and a rule, but {} is {}, and {} is {}", inputs.front(), first, input,
                       described(start));
    const std::optional<Georeference>& place = start.problem.georeference;
    if (!setup.problem.georeference) setup.problem.georeference = place;
    if (const auto why =
            place ? io::grid_mismatch(*setup.problem.georeference, *place, start.problem.size) : std::nullopt)
      throw InputError("{} is not on the grid of the inputs before it: {}", input, *why);
    setup.spared.push_back(io::raster_file(input));
  }
}

}  // namespace

Index replicas_in_input(const Setup& setup) {
  const io::CheckpointReader* checkpoint = input_checkpoint(setup);
  if (checkpoint == nullptr) return setup.pattern ? setup.pattern->header().replicas : 0;
  return checkpoint->header().run.replicas.empty() ? 0 : checkpoint->header().run.replica_count();
}

Setup with_usual_start(const Problem& problem) {
  const FieldRule* fields = as_field_rule(*problem.rule);
  const bool has_start = fields != nullptr && fields->program().has_start;
  Setup setup{.problem = problem, .soup = has_start ? std::nullopt : std::optional(Soup{})};
  setup.problem.plane.reset();
  return setup;
}

Setup resolve(const ProblemRequest& given) {
  const ProblemRequest request = with_first_start(given);
  const RulePointer named = rule_before_input(request);
  check_start(request, named.get());
  Setup setup{.problem = {}, .soup = request.soup, .input = request.input, .pattern = {}};
  if (request.input) setup.pattern = io::open_pattern(*request.input, named.get());
  const io::PatternHeader header = setup.pattern ? setup.pattern->header() : io::PatternHeader{};
  setup.start_generation = header.generation;
  if (header.foreign_rule && !request.rule) {
    throw InputError("{} has {}, which halocell does not run: give --rule", request.input->string(),
                     *header.foreign_rule);
  }

  Problem& problem = setup.problem;
  problem.steps = request.steps;
  problem.rule = with_tables(choose_rule(named, request, setup), request, setup);
  check_limits(problem);
  if (request.input) {
    check_dimensions(request, header, *problem.rule);
    setup.background = background_of(header, *problem.rule, request);
  }
  check_at(request, *problem.rule);
  if (request.soup_box) {
    setup.soup->box = parse_soup_box(*request.soup_box, request.symmetry, problem.dimensions());
    setup.pattern = std::make_shared<BoxedSoup>(*setup.soup);
  }
  settle_grid(request, header, setup);
  // That only placed the box. Its cells are drawn when they are loaded, since seeds are settled later.
  if (request.soup_box) setup.pattern.reset();
  if (header.georeference && !problem.plane) problem.georeference = header.georeference->from(setup.offset * -1);
  add_schedules(request, setup);
  add_seeds(request, setup);
  add_layers(request, setup);
  add_replica_inputs(request, setup);
  check_limits(problem);
  check_period(problem);
  check_walls(problem);
  return setup;
}

}  // namespace halocell::simulation
