// The parser's statements.
#include "rules/cpp/syntax/parser.hpp"

namespace halocell::rules::cpp {

Syntax Parser::block(bool has_cases) {
  Syntax made = node(Syntax::kBlock, "", peek().line);
  expect("{");
  while (!take("}")) {
    const Token& first = peek();
    if (has_cases && (take("case") || take("default"))) {
      made.parts.push_back(node(Syntax::kCase, "", first.line, first.text == "case" ? operation(0) : Syntax{}));
      expect(":");
    } else {
      made.parts.push_back(statement());
    }
  }
  return made;
}

Syntax Parser::body() {
  const std::size_t start = next_;
  if (!at("{")) give_up();
  try {
    return block();
  } catch (const ir::Obstacle& obstacle) {
    next_ = start;
    skip_brackets();
    return node(Syntax::kUnknown, obstacle.cause, obstacle.line);
  }
}

void Parser::head(Syntax& owner) {
  expect("(");
  const bool declares = at_declaration();
  Syntax first = declares ? declaration(true) : expression();
  if (take(";")) {
    owner.parts.push_back(std::move(first));
    owner.parts.push_back(expression());
  } else if (declares) {
    if (first.parts.size() != 1) give_up();
    Syntax tested = node(Syntax::kName, first[0].text, first.line);
    owner.parts.push_back(std::move(first));
    owner.parts.push_back(std::move(tested));
  } else {
    owner.parts.emplace_back();
    owner.parts.push_back(std::move(first));
  }
  expect(")");
}

Syntax Parser::for_loop() {
  const int line = peek().line;
  expect("(");
  Syntax first = at(";") ? Syntax{} : at_declaration() ? declaration(true) : expression();
  if (take(":")) {
    if (first.kind != Syntax::kSequence || first.parts.size() != 1) give_up();
    Syntax range = assignment();
    expect(")");
    return node(Syntax::kRangeFor, "", line, std::move(first.parts[0]), std::move(range), statement());
  }
  expect(";");
  Syntax condition = at(";") ? Syntax{} : expression();
  expect(";");
  Syntax step = at(")") ? Syntax{} : expression();
  expect(")");
  return node(Syntax::kLoop, "for", line, std::move(first), std::move(condition), std::move(step), statement());
}

Syntax Parser::statement() {
  const Nesting nesting(*this);
  skip_attributes();
  Syntax made = node(Syntax::kAbsent, "", peek().line);
  const auto bracketed = [&] {
    expect("(");
    Syntax inner = expression();
    expect(")");
    return inner;
  };
  if (at("{")) return block();
  if (take("for")) return for_loop();
  if (at("if") || at("switch")) {
    made.kind = tokens_[next_++].text == "if" ? Syntax::kIf : Syntax::kSwitch;
    take("constexpr");
    head(made);
    made.parts.push_back(made.kind == Syntax::kIf ? statement() : block(true));
    if (made.kind == Syntax::kIf) made.parts.push_back(take("else") ? statement() : Syntax{});
    return made;
  }
  if (take("while")) {
    Syntax condition = bracketed();
    return node(Syntax::kLoop, "for", made.line, Syntax{}, std::move(condition), Syntax{}, statement());
  }
  if (take("do")) {
    Syntax repeated = statement();
    expect("while");
    made = node(Syntax::kLoop, "do", made.line, Syntax{}, bracketed(), Syntax{}, std::move(repeated));
  } else if (at("break") || at("continue")) {
    made.kind = tokens_[next_++].text == "break" ? Syntax::kBreak : Syntax::kContinue;
  } else if (take("return")) {
    made = node(Syntax::kReturn, "", made.line, at(";") ? Syntax{} : expression());
  } else if (!at(";")) {
    made = at_declaration() ? declaration() : expression();
  }
  expect(";");
  return made;
}

}  // namespace halocell::rules::cpp
