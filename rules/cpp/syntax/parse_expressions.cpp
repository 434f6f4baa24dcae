// The parser's tokens and expressions.
#include <array>

#include "base/text.hpp"
#include "rules/cpp/syntax/parser.hpp"

namespace halocell::rules::cpp {
namespace {

/// From the loosest.
constexpr std::array<std::string_view, 10> kOperatorsByPrecedence{
    " || ", " && ", " | ", " ^ ", " & ", " == != ", " < <= > >= ", " << >> ", " + - ", " * / % "};
constexpr int kAdditive = 8;

int precedence_of(std::string_view word) {
  for (int level = 0; level < std::ssize(kOperatorsByPrecedence); ++level) {
    if (is_among(word, kOperatorsByPrecedence[level])) return level;
  }
  return -1;
}

}  // namespace

void Parser::Nesting::deepen() {
  constexpr int kDeepestTree = 400;
  if (++parser_.depth_ <= kDeepestTree) return;
  parser_.depth_ = before_;
  throw ir::Obstacle{parser_.peek().line, "is nested too deeply"};
}

const Token& Parser::peek(std::size_t ahead) const {
  static const Token end;
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : end;
}

bool Parser::take(std::string_view word) {
  if (!at(word)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view word) {
  if (!take(word)) give_up();
}

void Parser::give_up() const {
  throw ir::Obstacle{peek().line, "has C++ that halocell does not follow, at " + in_quotes(peek().text)};
}

bool Parser::at_name(std::size_t ahead) const {
  return peek(ahead).kind == CppToken::kName && !is_cpp_keyword(peek(ahead).text);
}

std::string Parser::name() {
  if (!at_name()) give_up();
  return tokens_[next_++].text;
}

std::string Parser::qualified_name() {
  std::string text = take("::") ? "std::" + name() : name();
  while (take("::")) text += "::" + name();
  return text;
}

void Parser::skip_brackets() {
  int depth = 0;
  do {
    depth += is_among(peek().text, " ( [ { ") ? 1 : is_among(peek().text, " ) ] } ") ? -1 : 0;
  } while (++next_ < tokens_.size() && depth > 0);
}

void Parser::skip_attributes() {
  while (at("[") && at("[", 1)) skip_brackets();
}

Syntax Parser::expression() {
  Nesting nesting(*this);
  Syntax left = assignment();
  for (int line = peek().line; take(","); nesting.deepen())
    left = node(Syntax::kBinary, ",", line, std::move(left), assignment());
  return left;
}

Syntax Parser::assignment() {
  const Nesting nesting(*this);
  if (take("{")) return list("}");
  Syntax left = operation(0);
  const Token& sign = peek();
  if (take("?")) {
    Syntax if_true = expression();
    expect(":");
    return node(Syntax::kConditional, "", sign.line, std::move(left), std::move(if_true), assignment());
  }
  if (!is_among(sign.text, " = += -= *= /= %= &= |= ^= <<= >>= ")) return left;
  ++next_;
  return node(Syntax::kAssignment, sign.text.substr(0, sign.text.size() - 1), sign.line, std::move(left), assignment());
}

Syntax Parser::operation(int precedence) {
  Nesting nesting(*this);
  Syntax left = prefixed();
  for (int level = 0; (level = precedence_of(peek().text)) >= precedence; nesting.deepen()) {
    const Token& sign = tokens_[next_++];
    left = node(Syntax::kBinary, sign.text, sign.line, std::move(left), operation(level + 1));
  }
  return left;
}

Syntax Parser::prefixed() {
  const Nesting nesting(*this);
  const Token& first = peek();
  if (is_among(first.text, " + - ! ~ ++ -- ")) {
    ++next_;
    return node(Syntax::kPrefix, first.text, first.line, prefixed());
  }
  const bool measures = take("sizeof");
  if (at("(") && at_type(1)) {
    const std::size_t start = next_++;
    Syntax target = type();
    if (take(")")) {
      return measures ? node(Syntax::kSizeOf, "", first.line, std::move(target))
                      : node(Syntax::kCast, "", first.line, std::move(target), prefixed());
    }
    next_ = start;
  }
  return measures ? node(Syntax::kSizeOf, "", first.line, prefixed()) : postfixed();
}

Syntax Parser::postfixed() {
  Nesting nesting(*this);
  for (Syntax left = primary();; nesting.deepen()) {
    const Token& sign = peek();
    if (take("(")) {
      Syntax call = list(")");
      call.kind = Syntax::kCall;
      call.parts.insert(call.parts.begin(), std::move(left));
      left = std::move(call);
    } else if (take("[")) {
      left = node(Syntax::kIndex, "", sign.line, std::move(left), expression());
      expect("]");
    } else if (take(".")) {
      left = node(Syntax::kMember, name(), sign.line, std::move(left));
    } else if (take("++") || take("--")) {
      left = node(Syntax::kPostfix, sign.text, sign.line, std::move(left));
    } else {
      return left;
    }
  }
}

Syntax Parser::primary() {
  const Token& first = peek();
  if (first.kind == CppToken::kNumber || first.kind == CppToken::kString || at("true") || at("false")) {
    ++next_;
    return node(first.text.starts_with('"') ? Syntax::kString : Syntax::kNumber, first.text, first.line);
  }
  if (take("(")) {
    Syntax inner = expression();
    expect(")");
    return inner;
  }
  if (at("[")) return lambda();
  const bool is_static_cast = take("static_cast");
  if (!is_static_cast && !at_type()) return named_value();
  if (is_static_cast) expect("<");
  Syntax target = type();
  if (is_static_cast) expect(">");
  const bool braced = take("{");
  if (!braced) expect("(");
  return node(Syntax::kCast, "", first.line, std::move(target), list(braced ? "}" : ")"));
}

Syntax Parser::named_value() {
  const int line = peek().line;
  if (at("this") && at("->", 1)) give_up();
  Syntax value = node(Syntax::kName, qualified_name(), line);
  if (!templates_.contains(value.text) || !take("<")) return value;
  do {
    value.parts.push_back(at_type() ? type() : operation(kAdditive));
  } while (take(","));
  expect(">");
  return value;
}

Syntax Parser::lambda() {
  Syntax made = node(Syntax::kLambda, "", peek().line, Syntax{});
  expect("[");
  while (!take("]")) {
    if (take("=")) {
      made.text = "=";
    } else if (take("&")) {
      if (at_name()) made.parts.push_back(node(Syntax::kName, name(), made.line));
    } else if (!take("this")) {
      const std::string copied = name();
      made.parts.push_back(node(Syntax::kVariable, copied, made.line, node(Syntax::kType, "auto", made.line), Syntax{},
                                take("=") ? assignment() : node(Syntax::kName, copied, made.line)));
    }
    if (!at("]")) expect(",");
  }
  Syntax generic = at("<") ? template_parameters() : Syntax{};
  made.parts[0] = function(node(Syntax::kType, "auto", made.line), "", std::move(generic));
  return made;
}

Syntax Parser::list(std::string_view closer) {
  Syntax items = node(Syntax::kList, "", tokens_[next_ - 1].line);
  while (!take(closer)) {
    if (take(".")) {
      const std::string member = name();
      take("=");
      items.parts.push_back(node(Syntax::kDesignated, member, items.line, assignment()));
    } else {
      items.parts.push_back(assignment());
    }
    if (!at(closer)) expect(",");
  }
  return items;
}

}  // namespace halocell::rules::cpp
