#include "rules/named_rules.hpp"

namespace halocell::rules {
namespace {

constexpr std::string_view kWireWorld = R"(@TABLE
# 0 is empty, 1 an electron's head, 2 its tail, and 3 wire.
n_states: 4
neighborhood: Moore
symmetries: permute
var any1 = {0,1,2,3}
var any2 = any1
var any3 = any1
var any4 = any1
var any5 = any1
var any6 = any1
var any7 = any1
var any8 = any1
var other1 = {0,2,3}
var other2 = other1
var other3 = other1
var other4 = other1
var other5 = other1
var other6 = other1
1, any1,any2,any3,any4,any5,any6,any7,any8, 2
2, any1,any2,any3,any4,any5,any6,any7,any8, 3
3, 1,any1,other1,other2,other3,other4,other5,other6, 1
@COLORS
1 60 140 255
2 255 255 255
3 200 110 20
)";

}  // namespace

const std::vector<NamedRule>& named_rules() {
  static const std::vector<NamedRule> rules{
      {"Life", "B3/S23", "Conway's Game of Life.", {"Conway's Life", "Game of Life"}},
      {"HighLife", "B36/S23", "Like Life, with a small replicator."},
      {"Day & Night", "B3678/S34678", "Live and dead cells behave alike.", {"Day and Night"}},
      {"Diamoeba", "B35678/S5678", "Large diamonds with restless edges."},
      {"Seeds", "B2/S", "Every cell dies at once, yet most patterns explode."},
      {"Serviettes", "B234/S", "Grows like lace."},
      {"Long Life", "B345/S5", "Oscillators of very long periods."},
      {"Life without Death", "B3/S012345678", "Ink blots and ladders."},
      {"Maze", "B3/S12345", "Settles into corridors."},
      {"Morley", "B368/S245", "Rich in slow spaceships.", {"Move"}},
      {"2x2", "B36/S125", "Keeps patterns of 2 x 2 blocks in that form."},
      {"34 Life", "B34/S34", "An early rival to Life, which explodes."},
      {"Replicator", "B1357/S1357", "Every pattern copies itself."},
      {"Anneal", "B4678/S35678", "A vote that smooths the walls between domains."},
      {"tlife", "B3/S2-i34q", "Like Life, but the T-tetromino is a spaceship."},
      {"Just Friends", "B2-a/S12", "Birth by two neighbours that do not touch."},
      {"Brian's Brain", "/2/3", "Cells fire, rest and wait; spaceships everywhere."},
      {"Star Wars", "345/2/4", "Spaceships and guns among fixed walls."},
      {"Frogs", "12/34/3", "Small hopping spaceships."},
      {"Fireworks", "2/13/21", "Bursts that fade through 21 states."},
      {"Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM", "Larger than Life, with round gliders.", {"Bosco", "Bugs"}},
      {"Majority", "R4,C0,M1,S41..81,B41..81,NM", "A vote among 81 cells."},
      {"Waffle", "R7,C0,M1,S100..200,B75..170,NM", "Grows into a lattice."},
      {"LifeHistory", "LifeHistory", "Life with trails, marks and walls."},
      {"JvN29", "JvN29", "Von Neumann's rule for machines that build machines."},
      {"Nobili32", "Nobili32", "The same, with cells in which wires cross.", {"JvN-32"}},
      {"Hutton32", "Hutton32", "The same, with single wires that build in any direction.", {"modJvN-32"}},
      {"WireWorld", kWireWorld, "Electrons on wires, for digital circuits."}};
  return rules;
}

}  // namespace halocell::rules
