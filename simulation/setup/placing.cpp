// Puts a pattern on its grid, and makes a grid for one that is unbounded.
#include "compiler/ir/field_rule.hpp"
#include "plan/plane.hpp"
#include "rules/golly/background.hpp"
#include "rules/strings/families.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

Point centred(const Box& box, const Point& size) {
  return io::golly_origin(size) - io::golly_origin(box.size()) - box.low;
}

/// Where Golly puts a pattern on the grid that its file gives.
Point golly_offset(const io::PatternHeader& header, const Point& size) {
  if (header.position) return *header.position + io::golly_origin(size);
  const bool frame_fits = !header.frame.empty() && Box::of_size(size).contains(header.frame);
  return frame_fits ? centred(header.frame, size) : Point{};
}

Point place(const ProblemRequest& request, const io::PatternHeader& header, const Box& live, const Problem& problem,
            bool own_grid) {
  if (live.empty()) return {};
  const Point& size = problem.size;
  if (problem.dimensions() == 1 && live.extent(kY) > 1) {
    throw InputError(
        "{}: its live cells span {} rows, and the rule {} is one-dimensional. Golly draws each "
        "generation of such a rule as a row; keep the one to start from",
        request.start_name(), live.extent(kY), problem.rule->name());
  }
  const bool frame_usable = header.frame.contains(live) && Box::of_size(size).contains(header.frame);
  Point offset =
      own_grid && !request.at ? golly_offset(header, size) : centred(frame_usable ? header.frame : live, size);
  if (problem.dimensions() == 1) offset[kY] = -live.low[kY];
  // A soup's box may fill its grid, and has no even cells of its own to keep.
  const bool keeps_parity = !own_grid && (!request.soup_box || problem.plane);
  for (int axis = 0; keeps_parity && axis < 2 && rules::tells_odd_cells_apart(*problem.rule); ++axis) {
    if ((offset[axis] - header.position.value_or(Point{})[axis]) % 2 != 0)
      offset[axis] += live.low[axis] + offset[axis] > 0 ? -1 : 1;
  }
  for (int axis = 0; request.at && axis < request.at_axes; ++axis) offset[axis] = (*request.at)[axis] - live.low[axis];
  const Box placed = live.shifted(offset);
  if (!Box::of_size(size).contains(placed)) {
    const int axes = stored_axes(placed.high, problem.dimensions());
    throw InputError("{}: its live cells span {} from ({}), and do not fit on a grid of {}", request.start_name(),
                     format_extents(live.size(), axes), format_point(placed.low, axes), format_extents(size, axes));
  }
  return offset;
}

/// Why the rule's cells would depend on the size of the grid, if they would.
std::optional<std::string> need_for_a_grid(const ProblemRequest& request, const Setup& setup) {
  const Rule& rule = *setup.problem.rule;
  if (!request.replicas.empty()) return "replicas share one grid";
  const FieldRule* fields = as_field_rule(rule);
  if (fields == nullptr) {
    if (rule.is_random()) return "the random numbers of " + rule.name() + " depend on the grid";
    return std::nullopt;
  }
  const FieldProgram& program = fields->program();
  const FieldSet given = setup.pattern->header().given_fields;
  const bool state_is_all = program.fields.size() == 1 && program.fields.front().length == 0 && !program.has_from_state;
  const bool start_shows = given == 0 ? !state_is_all : given != all_of(program.fields);
  if (!program.varies_in_space && !(program.starts_by_place && start_shows)) return std::nullopt;
  if (rule.period() > 1) return rule.name() + " updates its cells in blocks or colours, which need one";
  return rule.name() + " draws random numbers or reads a cell's place, which depend on the grid";
}

/// Along a rim's axis, a pattern lies as on a grid.
void place_within_rim(const ProblemRequest& request, const Box& live, bool is_own, Setup& setup) {
  Problem& problem = setup.problem;
  const Rim rim = problem.plane->rim.value();
  if (problem.has_dead_edge() && !problem.has_fields() &&
      (setup.background != 0 || rules::next_among_equals(*problem.rule, 0) != 0)) {
    throw InputError("empty space does not stay at 0 under {}, so it cannot have endless dead edges: give --size",
                     problem.rule->name());
  }
  const int endless = 1 - rim.axis;
  ProblemRequest along_rim = request;
  io::PatternHeader header = setup.pattern->header();
  if (along_rim.at) (*along_rim.at)[endless] = live.low[endless] + setup.offset[endless];
  if (header.position) (*header.position)[endless] = setup.offset[endless] - io::golly_origin(problem.size)[endless];
  try {
    setup.offset[rim.axis] = place(along_rim, header, live, problem, is_own)[rim.axis];
  } catch (const InputError&) {
    throw InputError("{}: its live cells span {} along {}, and do not fit between the edges of {} where they lie",
                     request.start_name(), live.extent(rim.axis), "xy"[rim.axis], problem.boundary_name());
  }
  problem.plane->corner[rim.axis] = rim.first();
  // Golly centres it along both axes.
  if (is_own && !header.position && !request.at && header.frame.extent(rim.axis) <= rim.size)
    problem.plane->corner[endless] -= header.frame.extent(endless) / 2;
}

}  // namespace

void place_on_grid(const ProblemRequest& request, const std::optional<io::Grid>& file_grid, Setup& setup) {
  io::PatternHeader header = setup.pattern->header();
  const bool own_grid = file_grid && file_grid->size == setup.problem.size;
  // Its even cells are those of its own grid.
  if (file_grid && !own_grid) header.position = golly_offset(header, file_grid->size);
  // An array that is its own grid needs no survey, so each rank reads only its part.
  if (header.frame_is_exact && own_grid && !request.at) return;
  const Box live = header.background != 0 ? header.frame : setup.pattern->live_box(*setup.problem.rule);
  setup.offset = place(request, header, live, setup.problem, own_grid);
}

Box room_to_grow(const Problem& problem, const Box& box) {
  if (kMaxCells / box.extent(kX) < box.extent(kY)) {
    throw InputError("the input spans {}, which is past the limit of 2^54 cells", format_extents(box.size(), 2));
  }
  return box.grown(fastest_growth(problem));
}

void place_on_plane(const ProblemRequest& request, const std::optional<Rim>& rim, bool own_rim, Setup& setup) {
  Problem& problem = setup.problem;
  const io::PatternHeader& header = setup.pattern->header();
  const Box live = header.frame_is_exact ? header.frame : setup.pattern->live_box(*problem.rule);
  Box box = header.frame.contains(live) ? header.frame : live;
  if (box.empty()) box = Box::rectangle(0, 0, 1, 1);
  if (problem.dimensions() == 1) box.high[kY] = box.low[kY] + 1;
  problem.plane = {{}, setup.background, rim};
  problem.size = room_to_grow(problem, box).size();
  problem.boundaries = all_axes(Boundary::kTorus);
  if (rim) std::tie(problem.size[rim->axis], problem.boundaries[rim->axis]) = std::tie(rim->size, rim->boundary);
  check_limits(problem);

  if (const std::optional<std::string> need = need_for_a_grid(request, setup)) {
    Point size = problem.size - problem.reach(2);
    if (rim) size[rim->axis] = rim->size;
    for (int axis = 0; axis < problem.dimensions(); ++axis) size[axis] = round_up(size[axis], problem.rule->period());
    throw InputError("{} has no grid, and {}: give --size{}", request.start_name(), *need,
                     problem.steps < std::ranges::max(fastest_growth(problem)) / std::max(problem.rule->reach(), 1)
                         ? fmt::format(". {} leaves room for these steps", format_extents(size, problem.dimensions()))
                         : "");
  }
  ProblemRequest centring = request;
  centring.at.reset();
  Problem roomy = problem;
  if (rim) roomy.size[rim->axis] = box.extent(rim->axis) + 2;
  setup.offset = place(centring, header, live, roomy, false);
  Point position = header.position.value_or(Point{});
  for (int axis = 0; request.at && axis < request.at_axes; ++axis)
    position[axis] = (*request.at)[axis] - live.low[axis];
  problem.plane->corner = position - setup.offset;
  std::fill(problem.plane->corner.begin() + problem.dimensions(), problem.plane->corner.end(), 0);
  if (rim) place_within_rim(request, live, own_rim, setup);
}

}  // namespace halocell::simulation
