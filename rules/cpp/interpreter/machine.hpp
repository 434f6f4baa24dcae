// The memory and arithmetic of an interpreter that follows all cells at once. Where cells would take different
// branches it takes both, each with a copy of the variables, and afterwards joins those that differ in a select.
#pragma once

#include <optional>

#include "compiler/ir/formulas.hpp"
#include "rules/cpp/interpreter/value.hpp"

namespace halocell::rules::cpp {

/// The variables of the cells that take one way through the code.
struct Branch {
  std::vector<Id> slots;
  /// The conditions that all hold for those cells.
  std::vector<Id> path;
};

class Machine {
 public:
  /// The graph must outlive this.
  explicit Machine(ir::Graph& graph) : graph_(graph) {}

  /// Nothing where no cell comes, as after a return.
  std::optional<Branch> branch = Branch{};
  std::vector<ir::Fault> faults;

  [[noreturn]] void give_up(std::string cause) const { throw ir::Obstacle{graph_.line(), std::move(cause)}; }
  /// Gives up once the rule has taken too much work in all.
  void spend(std::size_t steps);

  /// Goes on with the cells for which the condition holds, and gives the others.
  std::optional<Branch> split(Id condition);
  /// Variables that only one of the two has are dropped.
  void join(std::optional<Branch> other);
  /// Whether a cell takes the present branch.
  Id reached();
  void fault_if(Id condition, std::string message);

  Value variable(TypePointer type, std::span<const Id> scalars);
  std::vector<Id> zeros(const Type& type);
  std::vector<Id> load(const Value& value);
  Id scalar(const Value& value);
  Value copy(const Value& value) { return frozen(value.type, load(value)); }
  void store(const Value& target, std::span<const Id> scalars);
  static Value part(Value whole, int first_slot, TypePointer type);
  Value element(const Value& array, Id index);

  /// A moment in the log of the slots that are read and written, which is kept while anything is watching.
  struct Mark {
    std::size_t reads = 0;
    std::size_t writes = 0;
  };
  Mark mark() const { return {reads_.size(), writes_.size()}; }
  Mark start_watching();
  void stop_watching();
  void forget_since(const Mark& mark);
  void note_write(int slot);
  /// The slots that were used both between the two marks and after them, and written at least once.
  std::vector<int> clashes(const Mark& first, const Mark& second);

  Value number(const TypePointer& type, ir::Int value) { return frozen(type, {graph_.whole(value)}); }
  /// Gives up unless it is the same whole number for all cells.
  ir::Int constant(const Value& value, std::string_view what);
  Id truth(const Value& value);
  Value converted(const Value& value, const TypePointer& type);
  /// What C++ brings two operands to.
  TypePointer common_type(const TypePointer& a, const TypePointer& b) const;
  Value prefix(std::string_view sign, const Value& operand);
  Value infix(std::string_view sign, const Value& left, const Value& right);

 private:
  Id all_of(std::span<const Id> conditions);
  Id& slot(int index);
  Value wrapped(const TypePointer& type, Id exact);
  Value shifted(ir::Op op, const Value& left, const Value& right);

  ir::Graph& graph_;
  std::size_t spent_ = 0;
  int watchers_ = 0;
  std::vector<int> reads_;
  std::vector<int> writes_;
};

}  // namespace halocell::rules::cpp
