// Life and its relatives: the live cells of a 3 x 3 square decide whether the centre is born or survives.
// In a Generations rule a cell that does not survive goes through all the further states before it is empty again.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/ir/dependence.hpp"
#include "compiler/ir/rule.hpp"
#include "rules/strings/moore_table.hpp"

namespace halocell::rules {

class LifeLike final : public Rule {
 public:
  using Counts = std::bitset<9>;
  enum class Notation { kLists, kMap };

  /// Outer-totalistic, with two states.
  LifeLike(Counts birth, Counts survival, Neighbours neighbours);
  /// `notation` must be able to spell the table.
  LifeLike(const MooreTable& table, Neighbours neighbours, int states, Notation notation)
      : table_(table), neighbours_(neighbours), states_(states), notation_(notation) {}

  std::string name() const override;
  int states() const override { return states_; }
  int dimensions() const override { return 2; }
  int reach() const override { return 1; }
  State next(const Neighbourhood& cells) const override;
  Lowering lower() const override;

  Dependence dependence() const;
  /// The two-state rule that does to dead cells what this does to live ones.
  LifeLike complement() const;

 private:
  MooreTable table_;
  Neighbours neighbours_;
  int states_ = 2;
  Notation notation_ = Notation::kLists;
};

/// Reads B3/S23, 23/3, B2-a/S12, 345/2/4, B2/S/C3, MAP strings and their variants, as docs/rules.md lists them. Gives
/// nothing for text of another form, and throws InputError for text of this form that is no rule.
std::optional<LifeLike> parse_life_like(std::string_view text);

/// Hensel's for eight neighbours, and then ortho, meta and para for six.
inline constexpr std::string_view kHenselLetters = "aceijknqrtwyzomp";

/// The patterns that a list in lower case takes in, whatever their centre. It must start with a digit, or be empty.
/// Throws InputError, which quotes `rule`.
MooreTable read_count_list(std::string_view list, Neighbours neighbours, std::string_view rule);

/// The shortest list for the patterns of `table` with this centre. They must be those of some list.
std::string write_count_list(const MooreTable& table, bool centre, Neighbours neighbours);

/// The neighbourhood that takes this many digits, padding left out.
std::optional<Neighbours> map_neighbours(std::size_t digits);

/// Nothing if one of the digits is none of base 64. There must be as many as `neighbours` takes.
std::optional<MooreTable> read_map(std::string_view digits, Neighbours neighbours);
std::string write_map(const MooreTable& table, Neighbours neighbours);

}  // namespace halocell::rules
