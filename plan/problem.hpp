// What is computed: a rule on a grid for some generations. Nothing here depends on the machine.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/georeference.hpp"
#include "compiler/ir/field.hpp"
#include "compiler/ir/rule.hpp"
#include "plan/boundary.hpp"
#include "plan/patch.hpp"
#include "plan/rim.hpp"
#include "plan/schedule.hpp"

namespace halocell {

inline constexpr Index kLongestSide = Index{1} << 36;
inline constexpr Index kMaxCells = Index{1} << 54;
/// For a rule of fields, whose exact sums have room for no more.
inline constexpr Index kMaxFieldCells = Index{1} << 42;
inline constexpr Index kMaxGenerations = Index{1} << 61;
inline constexpr Index kMaxReplicas = Index{1} << 14;

/// One of several runs of a rule on one grid, which differ in their parameters, seeds or starts.
struct Replica {
  RulePointer rule;
  std::uint64_t seed = 0;
  /// Its own soup's density, or the name of its own input file, where replicas differ in those.
  std::optional<double> soup = {};
  std::string input = {};

  /// The numbers that it goes by: its rule's parameters, and `soup` if it has its own.
  Parameters settings() const;
  /// Whether the two differ in their seeds at most.
  bool is_like(const Replica& other) const { return settings() == other.settings() && input == other.input; }
};

/// Where a box of cells lies on an endless plane, and the state of all the cells around it.
struct Plane {
  Point corner{};
  State background = 0;
  /// Along its axis, every box on the plane goes from edge to edge.
  std::optional<Rim> rim = {};

  friend bool operator==(const Plane&, const Plane&) = default;
};

/// The part of its grid that an unbounded pattern's results are of: the box of the cells that differ from the
/// background. If there are none, it is one cell at the plane's origin.
struct LiveBox {
  Box box;
  Plane plane;
};

/// Problem::format() for a rule in C++.
CellFormat cell_format(const Fields& fields);
/// The same on a device, where a narrow type takes its own width.
CellFormat narrowed_format(const Fields& fields);

struct Problem {
  RulePointer rule;
  Point size{1, 1, 1};
  Boundaries boundaries = all_axes(Boundary::kTorus);
  Index steps = 0;
  /// Of the rule's random numbers.
  std::uint64_t seed = 0;
  /// They lie one after another along z. Null for a run on its own.
  std::shared_ptr<const std::vector<Replica>> replicas;

  /// Set for an unbounded pattern. Its grid is a torus so large that no signal goes round an endless axis.
  std::optional<Plane> plane;
  std::vector<Schedule> schedules = {};
  /// What makes a rule with their values. A plan needs none, but an engine does.
  RulePointer (*with_parameters)(const RulePointer& rule, const Parameters& changed) = nullptr;
  /// Of its layers or its input. It changes no cell.
  std::optional<Georeference> georeference = {};
  /// Parameters that a caller changes between steps. Like those with a schedule, they stay open in the rule's formulas.
  std::vector<std::string> steered = {};

  Index replica_count() const { return replicas ? std::ssize(*replicas) : 1; }
  Replica replica(Index number) const { return replicas ? (*replicas)[number] : Replica{rule, seed}; }
  /// The slices that each takes, which is 1 in fewer than three dimensions. A run on its own counts as one replica.
  Index replica_depth() const { return size[kZ] / replica_count(); }
  Index replica_at(Index z) const { return z / replica_depth(); }
  Box replica_box(Index number) const {
    return {{0, 0, number * replica_depth()}, {size[kX], size[kY], (number + 1) * replica_depth()}};
  }
  /// What the schedules give their parameters for the step that leaves this generation.
  Parameters scheduled(Index generation) const;
  /// A rule's parameters, or a replica's settings, with those values.
  Parameters as_scheduled(Parameters parameters, Index generation) const;
  /// The replicas, or the run on its own, with those values.
  std::vector<Replica> replicas_at(Index generation) const;
  /// Their parameters stay open in the rule's formulas. Throws InputError for one that cannot.
  void set_schedules(std::vector<Schedule> all);
  /// Makes room for them along z. The first one's rule and seed become the problem's.
  void set_replicas(std::vector<Replica> all);
  /// Gives each replica, or the run on its own, its rule with other parameters.
  void set_rules(const std::vector<RulePointer>& rules);
  bool changes_parameters() const { return !schedules.empty() || !steered.empty(); }
  /// Those that no replica differs in.
  Parameters shared_parameters() const;
  bool shares_seed() const;
  /// Of one replica, or of a run on its own.
  Index replica_cells() const { return grid().cells() / replica_count(); }
  /// A split's numbers along the rule's axes, and then along the replicas if there are any, and back. With a replica's
  /// depth, the same of a size.
  std::vector<Index> along_axes(const Point& extents, Index depth = 1) const;
  Point split_of(std::span<const Index> numbers) const;
  /// Of one replica, or of a run on its own.
  Point replica_size() const { return replica_box(0).size(); }
  /// Whether it has replicas in three dimensions. They have no ghost cells along z: kernels find a cell's neighbours
  /// within its own, or for a constant edge, in the slice before their store's first.
  bool is_stacked() const { return replicas && dimensions() == kAxes; }
  int ghost_axes() const { return replicas ? std::min(dimensions(), 2) : dimensions(); }

  int dimensions() const { return rule->dimensions(); }
  Box grid() const { return Box::of_size(size); }
  /// How far a signal travels in `generations`, along each axis.
  Point reach(Index generations) const;
  bool wraps(int axis) const { return axis < dimensions() && kind_of(boundaries[axis]).wraps; }
  /// No cell beyond the edge is stepped, and kernels may set them to 0. Those beyond a wall are then filled again.
  bool is_dead(int axis) const { return axis < dimensions() && !wraps(axis); }
  bool is_wall(int axis) const { return axis < dimensions() && kind_of(boundaries[axis]).is_wall; }
  bool is_seam(int axis) const { return axis < dimensions() && kind_of(boundaries[axis]).is_seam; }
  bool has_seams() const { return is_seam(kX) || is_seam(kY) || is_seam(kZ); }
  /// Whether an unbounded pattern's grid follows it along this axis.
  bool is_endless(int axis) const { return plane && axis < dimensions() && !(plane->rim && plane->rim->axis == axis); }
  /// Where cells are stepped: the grid, endless along the axes that wrap.
  Box live_box() const;
  bool has_dead_edge() const;
  bool has_walls() const { return is_wall(kX) || is_wall(kY) || is_wall(kZ); }
  /// Whether a pass may take only one generation, since walls or parameters change after each.
  bool steps_singly() const { return has_walls() || !schedules.empty(); }
  /// As --boundary spells it.
  std::string boundary_name() const;
  /// Whether the rule is one in C++.
  bool has_fields() const;
  /// What tiles, checksums and checkpoints go by, whichever kernel runs.
  CellFormat format() const;
  /// The cells with nothing to spare, as a checkpoint holds them.
  Index packed_bytes() const;
};

/// The cells that a soup is confined to. Their positions count from the box's corner.
struct SoupBox {
  Point size{1, 1, 1};
  /// As --symmetry spells it.
  std::string symmetry = "C1";
};

/// Every cell starts in state 1 with this probability, by a draw that depends on the seed and its position.
struct Soup {
  double density = 0.5;
  std::uint64_t seed = 0;
  std::optional<SoupBox> box = {};

  /// Each plane is a soup of its own, with a seed far from any that users pick.
  Soup of_plane(int plane) const { return {density, seed + 0x9E3779B97F4A7C15 * static_cast<std::uint64_t>(plane)}; }
};

/// Throws InputError for a size or a count of steps past the limits above.
void check_limits(const Problem& problem);
/// Throws InputError for a torus that the rule's checkerboard does not fit round.
void check_period(const Problem& problem);

/// The axes that a file needs for this size: the rule's, and any further one along which it has several cells.
constexpr int stored_axes(const Point& size, int dimensions) {
  return std::max(dimensions, size[kZ] > 1 ? 3 : size[kY] > 1 ? 2 : 1);
}

/// "3, 4".
std::string format_point(const Point& point, int dimensions);
/// "two-dimensional".
std::string_view dimensional(int dimensions);

/// "640x480", and back. `what` names the text in messages.
std::string format_extents(const Point& extents, int dimensions);
Point parse_extents(std::string_view text, int dimensions, std::string_view what);

/// "2x1", or with a last number along the replicas, and back. There that number may be left out, for 1.
std::string format_split(const Point& split, const Problem& problem);
Point parse_split(std::string_view text, const Problem& problem);

}  // namespace halocell
