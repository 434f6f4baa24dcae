// The stages of setting a run up: its rule, its replicas, the place of its pattern and its first generation.
#pragma once

#include "engine/engine.hpp"
#include "io/checkpoint/checkpoint_header.hpp"
#include "simulation/setup/setup.hpp"

namespace halocell::simulation {

/// The rule that the user named, or else that of an array which halocell wrote, or null. It is needed to open the
/// input.
RulePointer rule_before_input(const ProblemRequest& request);

/// `known` is what that gave. `setup` has its pattern, if there is one.
RulePointer choose_rule(RulePointer known, const ProblemRequest& request, const Setup& setup);

/// Those of the input's parameters that `rule` takes over: all of the same name that the request does not set. Throws
/// InputError where the rule has changed so that it is unclear which value is meant.
Parameters carried_over(const io::StoredRule& stored, const Rule& rule, const ProblemRequest& request);

/// One for each combination of the request's lists, the last of which changes fastest, and otherwise like `problem`.
/// An input checkpoint of replicas brings its own, and the request changes those. None for a run on its own.
/// `input` may be null. Throws InputError.
std::vector<Replica> choose_replicas(const ProblemRequest& request, const Problem& problem,
                                     const io::RunIdentity* input);

/// Whether neither the request nor the input gives them seeds.
bool leaves_seeds_open(const ProblemRequest& request, const io::RunIdentity* input);

/// What a list like "param.T=1,2" is of: "seed", or a parameter's name in lower case.
std::string replica_axis_name(std::string_view list);

/// These two set the setup's offset, and throw InputError. `own_grid` is the one that the pattern's file gives.
void place_on_grid(const ProblemRequest& request, bool own_grid, Setup& setup);
void place_on_plane(const ProblemRequest& request, Setup& setup);

/// The grid for the cells of `box` to grow on for the problem's steps. One more generation's reach stays empty.
Box room_to_grow(const Problem& problem, const Box& box);

/// Collective. From the soup or the input, and for a C++ rule from its own start too.
void load_start(const Setup& setup, engine::Engine& engine);

}  // namespace halocell::simulation
