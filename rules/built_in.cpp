#include "rules/built_in.hpp"

#include "compiler/ir/field_rule.hpp"
#include "rules/cpp/program_reader.hpp"
#include "rules/physics/domany_kinzel.hpp"
#include "rules/physics/forest_fire.hpp"
#include "rules/physics/ising.hpp"
#include "rules/physics/lattice_gas.hpp"

namespace halocell::rules {
namespace {

template <class Made>
RulePointer without_parameters(const Parameters& /*values*/) {
  return std::make_shared<Made>();
}

template <class Made>
RulePointer from_two_chances(const Parameters& values) {
  return std::make_shared<Made>(values[0].value, values[1].value);
}

template <int Dimensions>
RulePointer ising(const Parameters& values) {
  return std::make_shared<Ising>(Dimensions, values[0].value);
}

/// One of those that are written as a user's would be.
BuiltInRule from_library(std::string_view name, std::string_view summary, std::optional<int> states = {}) {
  const std::string path = "rules/library/" + std::string(name) + ".hpp";
  const auto program = std::make_shared<FieldProgram>(read_field_program(library_files().at(path), path));
  program->states = states;
  return {name, summary, parameter_ranges(*program), [=](const Parameters& values) {
            return std::make_shared<FieldRule>(std::string(name), program, values, FieldRule::Origin::kBuiltIn);
          }};
}

}  // namespace

const std::vector<BuiltInRule>& built_in_rules() {
  constexpr std::string_view kTemperature = "In units of J, with Boltzmann's constant at 1.";
  static const std::vector<BuiltInRule> rules{
      {"ising",
       "The Ising model, by checkerboard Metropolis sweeps. On a 3D grid it is ising3d.",
       {{"temperature", 2.269185, 0, 1e6, kTemperature}},
       ising<2>},
      {"ising3d", "The Ising model on cubes.", {{"temperature", 4.511523, 0, 1e6, kTemperature}}, ising<3>},
      {"domany-kinzel",
       "Directed percolation on a line.",
       {{"p1", 0.705485, 0, 1, "The chance to be 1 with one of the two neighbours at 1."},
        {"p2", 0.705485, 0, 1, "The chance to be 1 with both at 1."}},
       from_two_chances<DomanyKinzel>},
      {"forest-fire",
       "Drossel and Schwabl's forest: 0 is empty, 1 a tree and 2 on fire.",
       {{"growth", 0.01, 0, 1, "The chance that an empty cell grows a tree."},
        {"lightning", 1e-5, 0, 1, "The chance that a tree catches fire by itself."}},
       from_two_chances<ForestFire>},
      {"hpp", "A lattice gas on squares, with four particle bits a cell.", {}, without_parameters<Hpp>},
      {"fhp", "A lattice gas on hexagons, with six particle bits a cell.", {}, without_parameters<Fhp>},
      from_library("sir", "An epidemic: 0 is susceptible, 1 infected and 2 recovered.", 3),
      from_library("potts", "Spins with q values, by checkerboard Metropolis sweeps."),
      from_library("sandpile", "Piles of 0 to 7 grains, which topple from 4 on."),
      from_library("critters", "A reversible rule on Margolus's blocks."),
      from_library("heat", "Diffusion of one float, by the five-point stencil."),
      from_library("gray-scott", "Gray and Scott's reaction and diffusion, which grows spots and stripes."),
      from_library("lenia", "Chan's continuous Life, with a ring of radius 13 and the parameters of Orbium."),
      from_library("lbm-d2q9", "A fluid, by the lattice Boltzmann method.", 32),
      from_library("lbm-d3q19", "A fluid in three dimensions, by the lattice Boltzmann method.", 32),
      from_library("granular", "Discs that fall and pile up, with spring, damper and friction."),
  };
  return rules;
}

}  // namespace halocell::rules
