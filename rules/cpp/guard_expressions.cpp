#include "rules/cpp/guard.hpp"

namespace halocell::rules {
namespace {

class ExpressionGuard {
 public:
  ExpressionGuard(const CppOutline& code, const CppContext& context, CppEdits& edits)
      : code_(code), context_(context), edits_(edits) {
    for (const CppVariable& variable : code.variables()) declared_.emplace(variable.name, variable.initialiser);
  }

  void run() {
    for (std::size_t at = 0; !code_.word(at).empty(); ++at) {
      if (context_.opaque_macros.contains(code_.word(at)) && code_.word(at + 1) == "(")
        at = code_.partner(at + 1).value_or(at);
      if (declared_.contains(at)) {
        parameters_.erase(code_.word(at));
        at = declared_.at(at);
      }
      if (code_.word(at) == "[") check_index(at);
      if (is_among(code_.word(at), " / % ") && !context_.leaves_division) check_divisor(at);
    }
  }

 private:
  /// A parameter written "const int a[4]" is a pointer to C++, and an array to its author.
  struct ArrayParameter {
    std::string length;
    std::size_t body_end = 0;
  };

  /// The first token of "at(1, 0).f" or "table[i]", given the one after it. Nothing where that is in doubt.
  std::optional<std::size_t> start_of_array(std::size_t at) const {
    constexpr std::size_t kLongest = 128;
    for (const std::size_t end = at; end - at < kLongest;) {
      const std::string_view before = code_.word(at - 1);
      if ((before == "]" || (before == ")" && code_.word(at) != "(")) && code_.partner(at - 1)) {
        at = *code_.partner(at - 1);
      } else if (!code_.is_name(at - 1) && before != "this") {
        const bool is_bracketed = code_.word(at) == "(" && is_among(before, " ( [ { , ; = + - * / ? : < return ");
        return is_bracketed ? std::optional(at) : std::nullopt;
      } else if (code_.word(--at - 1) == ".") {
        at -= 1;
      } else if (is_among(std::string(code_.word(at - 2)).append(code_.word(at - 1)), " -> :: ")) {
        at -= 2;
      } else {
        return at;
      }
    }
    return std::nullopt;
  }

  /// The brackets of "float w[3]" hold a length.
  bool is_declared_at(std::size_t start) const {
    const std::string_view before = code_.word(start - 1);
    if (code_.is_name(start - 1) || code_.is_type(start - 1) || before == "const") return true;
    if (code_.is_type(start) && code_.word(start + 1) == "[") return true;
    // After a struct's definition this is a table with its values, and after a block an assignment.
    const std::size_t after = code_.partner(start + 1).value_or(start) + 1;
    if (before == "}" && code_.word(after) == "=") return code_.word(after + 1) == "{";
    return is_among(before, " * & > ") && code_.is_type(start - (code_.word(start - 2) == "(" ? 3 : 2));
  }

  void note_if_parameter(std::size_t name, std::size_t close) {
    constexpr std::size_t kLongestList = 256;
    std::size_t at = close + 1;
    while (at < close + kLongestList && !is_among(code_.word(at), " ) ] } ; { "))
      at = code_.partner(at).value_or(at) + 1;
    if (code_.word(at) != ")") return;
    at += code_.word(at + 1) == "const" ? 2 : 1;
    if (code_.word(at) == "{" && code_.partner(at))
      parameters_[code_.word(name)] = {code_.spelling(name + 2, close), *code_.partner(at)};
  }

  void check_index(std::size_t open) {
    const std::optional<std::size_t> close = code_.partner(open);
    if (!close || is_among(code_.word(open + 1), " ] [ { ") || code_.word(open - 1) == ")") return;
    const std::optional<std::size_t> start = start_of_array(open);
    if (!start) return;
    const bool is_plain_name = *start + 1 == open;
    if (is_declared_at(*start)) return is_plain_name ? note_if_parameter(*start, *close) : void();
    const auto parameter = parameters_.find(code_.word(*start));
    const bool is_parameter = is_plain_name && parameter != parameters_.end() && open < parameter->second.body_end;
    const std::string type =
        is_parameter ? "char[" + parameter->second.length + "]" : "decltype(" + code_.spelling(*start, open) + ")";
    // "&w[3]" is the lawful end of three.
    const bool may_be_end = code_.word(*start - 1) == "&" && is_among(code_.word(*start - 2), " ( , = < ") &&
                            !is_among(code_.word(*close + 1), " [ . ");
    edits_.insert_after(code_.word(open), "::halocell::kernel::Bounds<" + type + ">::checked((");
    edits_.insert_before(code_.word(*close), may_be_end ? "), __LINE__, 1)" : "), __LINE__)");
  }

  // "a / Divisor / b" and "a /= Divisor = b" group as the plain forms do, so neither operand has to be found.
  void check_divisor(std::size_t sign) {
    const bool assigns = code_.word(sign + 1) == "=";
    const std::string_view right = code_.word(sign + (assigns ? 2 : 1));
    if (right.empty() || right.find_first_of("123456789.") == 0 || right.starts_with("0.")) return;
    const std::string divisor = "::halocell::kernel::Divisor{__LINE__}";
    if (assigns) return edits_.insert_before(right, " " + divisor + " = ");
    edits_.insert_before(code_.word(sign), "/ " + divisor + " ");
  }

  const CppOutline& code_;
  const CppContext& context_;
  CppEdits& edits_;
  /// The names of variables, each with the token after its lengths.
  std::map<std::size_t, std::size_t> declared_;
  std::map<std::string_view, ArrayParameter> parameters_;
};

}  // namespace

void guard_expressions(const CppOutline& code, const CppContext& context, CppEdits& edits) {
  ExpressionGuard(code, context, edits).run();
}

}  // namespace halocell::rules
