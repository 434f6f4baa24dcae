// The parser's types, variables and functions, and a whole file of them.
#include "rules/cpp/syntax/parser.hpp"
#include "rules/cpp/syntax/syntax.hpp"

namespace halocell::rules::cpp {
namespace {

constexpr std::string_view kTypeWords = " void bool char short int long signed unsigned float double auto ";
constexpr std::string_view kLibraryTypes = " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t ";
constexpr std::string_view kSpecifiers = " const constexpr consteval static inline ";

}  // namespace

bool Parser::at_type(std::size_t ahead) const {
  if (at("std", ahead) && at("::", ahead + 1)) ahead += 2;
  const std::string& word = peek(ahead).text;
  return is_among(word, kTypeWords) || is_among(word, kLibraryTypes) || is_among(word, kSpecifiers) ||
         (types_.contains(word) && !at("::", ahead + 1));
}

bool Parser::at_declaration() const {
  if (is_among(peek().text, " struct class enum using typedef static_assert ")) return true;
  // Otherwise it makes a value, as in int(x).
  return at_type() && !is_among(peek(at("std") ? 3 : 1).text, " ( { ");
}

Syntax Parser::type() {
  Syntax made = node(Syntax::kType, "", peek().line);
  for (bool named = false; at_type();) {
    if (is_among(peek().text, kSpecifiers)) {
      made.is_const |= peek().text.starts_with("const");
      made.is_static |= tokens_[next_++].text == "static";
    } else if (is_among(peek().text, kTypeWords) && !named) {
      made.text += (made.text.empty() ? "" : " ") + tokens_[next_++].text;
    } else if (made.text.empty()) {
      if (take("std")) expect("::");
      made.text = name();
      named = true;
    } else {
      break;
    }
  }
  if (made.text.empty()) give_up();
  return made;
}

Syntax Parser::modified(Syntax type) {
  type.is_pointer = take("*");
  if (type.is_pointer) take("const");
  type.is_reference = type.is_pointer || take("&") || take("&&");
  return type;
}

Syntax Parser::variable(const Syntax& type) {
  const bool bracketed = at("(") && at("&", 1) && take("(");
  Syntax made = node(Syntax::kVariable, "", peek().line, modified(type), node(Syntax::kList, "", type.line), Syntax{});
  Syntax names = node(Syntax::kBindings, "", made.line, Syntax{});
  if (type.text == "auto" && take("[")) {
    do {
      names.parts.push_back(node(Syntax::kName, name(), made.line));
    } while (take(","));
    expect("]");
  } else if (at_name()) {
    made.text = name();
  }
  if (bracketed) expect(")");
  while (take("[")) {
    made.parts[1].parts.push_back(at("]") ? Syntax{} : operation(0));
    expect("]");
  }
  if (take("=") || at("{")) {
    made.parts[2] = assignment();
  } else if (take("(")) {
    made.parts[2] = list(")");
  }
  if (names.parts.size() == 1) return made;
  names.parts[0] = std::move(made);
  return names;
}

Syntax Parser::declaration(bool may_end) {
  const Nesting nesting(*this);
  Syntax all = node(Syntax::kSequence, "", peek().line);
  if (take("static_assert")) {
    skip_brackets();
    return all;
  }
  if (at("using") && at("namespace", 1) && at("std", 2)) {
    next_ += 3;
    return all;
  }
  if (take("using")) {
    const std::string alias = name();
    expect("=");
    all.parts.push_back(node(Syntax::kAlias, *types_.insert(alias).first, all.line, type()));
    return all;
  }
  if (take("typedef")) {
    Syntax meant = type();
    all.parts.push_back(node(Syntax::kAlias, *types_.insert(name()).first, all.line, std::move(meant)));
    return all;
  }
  if (!may_end && (at("struct") || at("class") || at("enum"))) {
    all.parts.push_back(at("enum") ? enumeration() : structure());
    return all;
  }
  const Syntax base = type();
  do {
    all.parts.push_back(variable(base));
  } while (take(","));
  return all;
}

Syntax Parser::template_parameters() {
  Syntax all = node(Syntax::kList, "", peek().line);
  expect("<");
  do {
    if (take("class") || take("typename")) {
      all.parts.push_back(node(Syntax::kAlias, *types_.insert(name()).first, all.line));
    } else {
      Syntax of = type();
      all.parts.push_back(node(Syntax::kVariable, name(), all.line, std::move(of)));
    }
  } while (take(","));
  expect(">");
  return all;
}

Syntax Parser::function(Syntax result, std::string name, Syntax template_parameters) {
  Syntax parameters = node(Syntax::kList, "", peek().line);
  if (take("(")) {
    if (at("void") && at(")", 1)) ++next_;
    while (!take(")")) {
      skip_attributes();
      parameters.parts.push_back(variable(type()));
      if (!at(")")) expect(",");
    }
  }
  while (is_among(peek().text, " const constexpr noexcept ")) ++next_;
  if (take("->")) result = modified(type());
  const int line = result.line;
  return node(Syntax::kFunction, std::move(name), line, std::move(result), std::move(template_parameters),
              std::move(parameters), take(";") ? Syntax{} : body());
}

Syntax Parser::structure() {
  ++next_;
  const int line = peek().line;
  Syntax made = node(Syntax::kStruct, *types_.insert(name()).first, line);
  expect("{");
  while (!take("}")) {
    if (take("public") || take("private")) expect(":");
    // A constructor is not understood.
    if (at(made.text) && at("(", 1)) give_up();
    Syntax member = outer_declaration();
    if (member.kind == Syntax::kFunction)
      made.parts.push_back(std::move(member));
    else
      for (Syntax& each : member.parts) made.parts.push_back(std::move(each));
  }
  return made;
}

Syntax Parser::enumeration() {
  Syntax made = node(Syntax::kEnum, "", tokens_[next_++].line);
  made.is_scoped = take("class") || take("struct");
  if (at_name()) made.text = *types_.insert(name()).first;
  made.parts.push_back(take(":") ? type() : node(Syntax::kType, "int", made.line));
  expect("{");
  while (!take("}")) {
    const std::string each = name();
    made.parts.push_back(node(Syntax::kVariable, each, made.line, take("=") ? operation(0) : Syntax{}));
    if (!at("}")) expect(",");
  }
  return made;
}

Syntax Parser::outer_declaration() {
  const Nesting nesting(*this);
  skip_attributes();
  if (take(";")) return {};
  Syntax generic = take("template") ? template_parameters() : Syntax{};
  if (at_type()) {
    const std::size_t start = next_;
    Syntax result = modified(type());
    if (at_name() && at("(", 1) && (at(")", 2) || at_type(2) || at("[", 2))) {
      if (generic) templates_.insert(peek().text);
      const std::string called = name();
      return function(std::move(result), called, std::move(generic));
    }
    next_ = start;
  }
  if (generic) give_up();
  Syntax made = declaration();
  expect(";");
  return made;
}

/// The names outside its brackets, and those of an enum, may be ones that it declares or overloads.
Syntax Parser::skipped(const ir::Obstacle& obstacle) {
  Syntax made = node(Syntax::kUnknown, obstacle.cause, obstacle.line);
  bool is_enum = false;
  bool is_function = false;
  for (bool in_value = false; next_ < tokens_.size() && !take(";");) {
    if (at_name() && !in_value && !at_type()) made.parts.push_back(node(Syntax::kName, peek().text, made.line));
    if (at("struct", 0) || at("class")) made.parts.push_back(node(Syntax::kName, peek(1).text, made.line));
    is_enum |= at("enum");
    in_value = at("=") || (in_value && !at(","));
    is_function |= at("(") && !in_value;
    const bool ends = at("{") && is_function;
    if (is_among(peek().text, " ( [ { ") && !(is_enum && at("{")))
      skip_brackets();
    else
      ++next_;
    if (ends) break;
  }
  return made;
}

std::vector<Syntax> Parser::file() {
  for (const Token& token : tokens_) {
    if (token.text == "operator") throw ir::Obstacle{token.line, "defines an operator"};
  }
  std::vector<Syntax> all;
  while (next_ < tokens_.size()) {
    const std::size_t start = next_;
    const Token& first = peek();
    if (is_among(
            first.text,
            " DIMENSIONS RADIUS FIELD PARAMETER START FROM_STATE UPDATE PHASE MEAN TOTAL PICTURE HALOCELL_COLOUR ")) {
      if (++next_; at("(")) skip_brackets();
      if (is_among(first.text, " UPDATE PHASE "))
        all.push_back(node(Syntax::kPhase, "", first.line, body()));
      else if (at("{"))
        skip_brackets();
    } else if (take("HALOCELL_WEIGHTS")) {
      skip_brackets();
      all.push_back(node(Syntax::kWeights, "", first.line, body()));
    } else if (take("namespace")) {
      if (at_name()) all.push_back(node(Syntax::kNamespace, name(), first.line));
      expect("{");
    } else if (!take("}")) {
      try {
        all.push_back(outer_declaration());
      } catch (const ir::Obstacle& obstacle) {
        next_ = start;
        all.push_back(skipped(obstacle));
      }
    }
  }
  return all;
}

std::vector<Syntax> parse_file(const std::vector<Token>& tokens) { return Parser(tokens).file(); }

}  // namespace halocell::rules::cpp
