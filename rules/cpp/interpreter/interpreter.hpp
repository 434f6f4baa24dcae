// Runs a rule's phases on a Machine, which leaves their formulas. Loops are unrolled and calls are inlined as it goes.
// It reads no file and runs no machine code, so it is safe on a rule that a checkpoint or record has kept.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>
#include <utility>

#include "compiler/ir/field_program.hpp"
#include "rules/cpp/interpreter/machine.hpp"

namespace halocell::rules::cpp {

class Interpreter {
 public:
  /// The arguments must outlive this.
  Interpreter(const FieldProgram& program, std::span<const std::optional<double>> parameters, ir::Graph& graph);

  ir::Phase phase(std::size_t index);
  /// What a convolution's code gives for each offset up to `box`, in reading order.
  std::vector<double> weights(std::size_t index, const Offset& box);

 private:
  /// The branches that have jumped to the end of a loop, of its body, or of a function.
  using Exits = std::vector<Branch>;
  struct Frame {
    Exits* breaks = nullptr;
    Exits* continues = nullptr;
    Exits returns = {};
    /// A branch that returns has its result after this many slots.
    std::size_t slots = 0;
    /// Null until the first return, if it is auto.
    TypePointer result = {};
  };
  /// Ends the names and variables of a block.
  class Local {
   public:
    explicit Local(Interpreter& owner);
    Local(const Local&) = delete;
    Local& operator=(const Local&) = delete;
    ~Local();

   private:
    Interpreter& owner_;
    Scope scope_;
    std::size_t slots_;
  };
  using Values = std::vector<Value>;

  // names.cpp
  void add_global(const Syntax& declaration);
  void bind(const std::string& name, Value value);
  Value look_up(const std::string& name);
  std::optional<Value> find_in(const Scope& scope, const std::string& name);
  std::optional<Value> find_global(const std::string& name);
  std::optional<Value> find_member(const Value& object, const std::string& name);

  // declarations.cpp
  /// Null for auto.
  TypePointer type_of(const Syntax& type);
  TypePointer type_of_variable(const Syntax& variable);
  /// An object from the items of a list. Without braces of its own, it takes as many as it needs.
  void fill(const TypePointer& type, std::span<const Syntax>& items, std::vector<Id>& scalars);
  void fill_parts(const TypePointer& type, std::span<const Syntax>& items, std::vector<Id>& scalars);
  Value made_from(const TypePointer& type, const Syntax& initialiser);
  Value initial_value(const Syntax& variable);
  /// What a variable's name stands for, given its first value.
  Value object_for(const Syntax& variable, const Value& first);
  void declare_variable(const Syntax& declaration, const Value& first);
  void declare_struct(const Syntax& declaration);
  void declare_enum(const Syntax& declaration);
  void declare(const Syntax& declaration);

  // expressions.cpp
  Value evaluate(const Syntax& expression);
  Value literal(const std::string& text);
  Value assignment(const Syntax& expression);
  /// Each of the two for its own cells. They give a value, of which the type may be all that counts.
  Value either(Id condition, const std::function<Value()>& if_true, const std::function<Value()>& if_false);
  Value binary(const Syntax& expression);
  Value lambda(const Syntax& expression);
  Value size_of(const Syntax& operand);
  /// Only its type is right.
  Value unevaluated(const std::function<Value()>& expression);

  // operands.cpp
  /// A call's arguments stay references.
  Values operands(const Syntax& expression, std::span<const Syntax> parts);

  // calls.cpp
  Value call(const Syntax& expression);
  const Syntax& overload(const Type& function, const Values& arguments);
  void deduce(const Syntax& function, const Values& given, const Values& arguments);
  Value invoke(const Value& function, const Values& arguments, const Values& template_arguments = {});

  // statements.cpp
  void execute(const Syntax& statement);
  void execute_if(const Syntax& statement);
  void execute_switch(const Syntax& statement);
  void execute_loop(const Syntax& statement);
  void execute_range_for(const Syntax& statement);
  void execute_return(const Syntax& statement);
  /// One turn of a loop, with its continues joined.
  void execute_turn(const Syntax& body);
  /// Runs a loop or a switch, and joins its breaks.
  void breakable(const std::function<void()>& run);
  void jump(Exits* exits);
  void land(Exits& exits);

  // built_ins.cpp
  void bind_site();
  Value cell_at(const Offset& offset);
  Value call_built_in(const std::string& name, const Values& arguments, const Values& template_arguments);
  /// The value at offsets that may differ between cells.
  Value at_offsets(const Values& offsets, const std::function<Value(const Offset&)>& value_at);
  Value neighbour(const Offset& offset);
  Value draw(const std::string& name, const Values& arguments, int site);
  Value shape(const std::string& name, const Value& radius);
  Value sum_over(const Value& cells, const Value& function);
  Value library_function(const std::string& name, const Values& arguments);
  Value sin_turns(const Value& turns);
  Value portable_exp(const Value& power);
  static bool is_library_function(const std::string& name);

  // convolutions.cpp
  /// It counts as a further value of the cell.
  Value convolved(std::size_t index);
  Id weight(std::size_t index, std::span<const Id> offsets);
  /// Gives up if they depend on anything but the offsets.
  void check_constant(std::span<const Id> roots, std::span<const Id> offsets) const;

  const FieldProgram& program_;
  std::span<const std::optional<double>> parameters_;
  ir::Graph& graph_;
  Machine machine_{graph_};
  std::vector<Syntax> file_;
  std::vector<const Syntax*> phases_;
  std::vector<const Syntax*> weights_;
  /// Of nodes, for all weights so far.
  double evaluations_ = 0;
  std::multimap<std::string, const Syntax*> globals_;
  /// Nothing while one is being worked out.
  std::map<std::string, std::optional<Value>> known_globals_;
  std::set<std::string> namespaces_;
  TypePointer cell_type_;
  Scope scope_;
  Frame* frame_ = nullptr;
  /// Of the present phase.
  int radius_ = 0;
  /// Branches that have jumped and not yet landed.
  std::size_t jumps_ = 0;
  int depth_ = 0;
  bool is_unevaluated_ = false;
};

}  // namespace halocell::rules::cpp
