// The stages of setting a run up: its rule, its replicas, the place of its pattern and its first generation.
#pragma once

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// The rule that the user named, or else that of an array which halocell wrote, or null. It is needed to open the
/// input.
RulePointer rule_before_input(const ProblemRequest& request);

/// `known` is what that gave. `setup` has its pattern, if there is one.
RulePointer choose_rule(RulePointer known, const ProblemRequest& request, const Setup& setup);

/// Whether --param or --replicas gives this parameter.
bool is_set(const ProblemRequest& request, const std::string& name);

/// Those of the input's parameters that `rule` takes over: all of the same name that the request does not set. Throws
/// InputError where the rule has changed so that it is unclear which value is meant.
Parameters carried_over(const io::StoredRule& stored, const Rule& rule, const ProblemRequest& request);

/// One for each combination of the request's lists, the last of which changes fastest, and otherwise like `problem`.
/// An input checkpoint of replicas brings its own, and the request changes those. None for a run on its own.
/// `input` may be null. `in_input` is from replicas_in_input(). Throws InputError.
std::vector<Replica> choose_replicas(const ProblemRequest& request, const Problem& problem,
                                     const io::RunIdentity* input, Index in_input);
/// How many the input has cells for. 0 unless it is a checkpoint or an array of replicas.
Index replicas_in_input(const Setup& setup);

/// Whether neither the request nor the input gives them seeds.
bool leaves_seeds_open(const ProblemRequest& request, const io::RunIdentity* input);

/// What a list like "param.T=1,2" is of: "seed", or a parameter's name in lower case.
std::string replica_axis_name(std::string_view list);

/// The files of a list like "input=a.png,b.png", and none for any other.
std::vector<std::string> replica_inputs(const std::string& list);
/// With the first of its replicas' soups or inputs for its own, where they differ in those.
ProblemRequest with_first_start(ProblemRequest request);

/// "fuel=fuel.tif" as its two parts, of which the first is empty if there is no = sign.
std::pair<std::string, std::string> split_named(const std::string& text);

/// The place of what has this name, in any case, among a rule's layers, tables or parameters. Throws InputError.
template <class Named>
std::size_t index_named(const std::vector<Named>& all, const std::string& name, std::string_view what,
                        const Rule& rule) {
  std::vector<std::string> names;
  for (const Named& each : all) {
    if (lower_case(each.name) == lower_case(name)) return names.size();
    names.push_back(each.name);
  }
  throw InputError("{} has no {} {}{}{}", rule.name(), what, in_quotes(name),
                   names.empty() ? ", nor any other" : ", only: ", fmt::join(names, ", "));
}

/// With the request's tables. Throws InputError, also for one that has no values.
RulePointer with_tables(const RulePointer& rule, const ProblemRequest& request, Setup& setup);

/// The size of the request's first layer, if it has any.
std::optional<Point> size_of_layers(const ProblemRequest& request, const Rule& rule);
/// Once the grid is settled. Sets the layers and the georeference, and throws InputError.
void add_layers(const ProblemRequest& request, Setup& setup);
/// Collective. Gives the layers their frames for this generation, but for those that had the same at `before`.
void load_layers(const Setup& setup, Index generation, std::optional<Index> before, engine::Engine& engine);
/// Gives all of a layer's first frame, a band at a time and in the layer's type.
void read_layer_file(const LayerFile& file, const Problem& problem,
                     const std::function<void(const Box& band, std::span<const std::byte> values)>& sink);
/// Collective. Throws InputError for a frame after this generation's that the run could not load when it came to it.
void check_later_frames(const Setup& setup, Index generation, engine::Engine& engine);

/// Of FILE, NAME=FILE or NAME=FILE:COLUMN. The file is empty for a schedule that lists its points.
struct ScheduleFile {
  std::string name;
  std::string file;
  /// With its colon.
  std::string part;
};
ScheduleFile schedule_file(const std::string& text);
/// The request's schedules. The problem's rule takes the last value of each. Throws InputError.
void add_schedules(const ProblemRequest& request, Setup& setup);

/// These two set the setup's offset, and throw InputError. `own_rim` says that the pattern's file gives that one.
void place_on_grid(const ProblemRequest& request, const std::optional<io::Grid>& file_grid, Setup& setup);
void place_on_plane(const ProblemRequest& request, const std::optional<Rim>& rim, bool own_rim, Setup& setup);

/// The grid for the cells of `box` to grow on for the problem's steps. One more generation's reach stays empty.
Box room_to_grow(const Problem& problem, const Box& box);

/// Collective. From the soup or the input, and for a C++ rule from its own start too.
void load_start(const Setup& setup, engine::Engine& engine);

}  // namespace halocell::simulation
