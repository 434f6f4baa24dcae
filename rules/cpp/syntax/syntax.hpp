// The part of C++ that rules are usually written in, as a tree. Each step throws ir::Obstacle for what it does not
// know.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.hpp"
#include "rules/cpp/tokens.hpp"

namespace halocell::rules::cpp {

/// A sign is a whole operator.
struct Token {
  CppToken::Kind kind = CppToken::kSign;
  std::string text;
  int line = 0;
};

/// With macros expanded, and without what an #if leaves out.
std::vector<Token> preprocessed(std::string_view code);

struct Syntax {
  /// With what `text` and `parts` are.
  enum Kind {
    kAbsent,
    kUnknown,  // Why it was not understood. Its parts are the names that it may declare.

    kNumber,
    kString,
    kName,  // Template arguments.
    kPrefix,
    kPostfix,
    kBinary,
    kAssignment,  // The operator without its =.
    kConditional,
    kCall,  // The function, then its arguments.
    kIndex,
    kMember,
    kCast,  // A type, and a value or a list.
    kSizeOf,
    kList,
    kDesignated,
    kLambda,  // "=" if it copies by default. A function, then the variables that it copies and names that it does not.

    kType,
    kVariable,   // Its type, a list of bounds and an initialiser.
    kBindings,   // A variable, and names for its parts.
    kFunction,   // Its result's type, a list of template parameters, one of parameters, and its body.
    kStruct,     // Variables and functions.
    kEnum,       // Its type, then a variable for each name.
    kAlias,      // A type.
    kNamespace,  // Only its name: what is in it counts as outside.
    kPhase,      // Its body.
    kWeights,    // The same, of a convolution.

    kBlock,
    kSequence,  // Declarations, with no scope of their own.
    kIf,        // A first statement, a condition and two branches.
    kLoop,      // "do" or "for". A first statement, a condition, a step and a body.
    kRangeFor,  // A declaration, a range and a body.
    kSwitch,    // A first statement, a value and a block.
    kCase,      // With no value, the default.
    kBreak,
    kContinue,
    kReturn,
  };

  Kind kind = kAbsent;
  std::string text = {};
  int line = 0;
  std::vector<Syntax> parts = {};
  /// Of a type. A pointer counts as a reference to an array.
  bool is_const = false;
  bool is_static = false;
  bool is_reference = false;
  bool is_pointer = false;
  /// Of an enum.
  bool is_scoped = false;

  const Syntax& operator[](std::size_t part) const { return parts[part]; }
  explicit operator bool() const { return kind != kAbsent; }
};

/// The declarations of a rule's file. A function that is not understood is no obstacle until it is called.
std::vector<Syntax> parse_file(const std::vector<Token>& tokens);

}  // namespace halocell::rules::cpp
