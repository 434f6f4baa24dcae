// A parser by recursive descent. Its expressions, statements and declarations each have a file.
#pragma once

#include <set>

#include "rules/cpp/syntax/syntax.hpp"

namespace halocell::rules::cpp {

class Parser {
 public:
  /// The tokens must outlive this.
  explicit Parser(const std::vector<Token>& tokens) : tokens_(tokens) {}

  std::vector<Syntax> file();

 private:
  /// Counts the depth of the tree, which the interpreter and its destructor recurse to.
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : parser_(parser), before_(parser.depth_) { deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { parser_.depth_ = before_; }
    void deepen();

   private:
    Parser& parser_;
    int before_;
  };

  const Token& peek(std::size_t ahead = 0) const;
  bool at(std::string_view word, std::size_t ahead = 0) const { return peek(ahead).text == word; }
  bool take(std::string_view word);
  void expect(std::string_view word);
  [[noreturn]] void give_up() const;
  bool at_name(std::size_t ahead = 0) const;
  std::string name();
  /// With its namespaces or struct.
  std::string qualified_name();
  /// From an opening bracket to after its partner.
  void skip_brackets();
  void skip_attributes();
  template <class... Parts>
  static Syntax node(Syntax::Kind kind, std::string text, int line, Parts... parts) {
    Syntax made{kind, std::move(text), line};
    (made.parts.push_back(std::move(parts)), ...);
    return made;
  }

  Syntax expression();
  Syntax assignment();
  Syntax operation(int precedence);
  Syntax prefixed();
  Syntax postfixed();
  Syntax primary();
  Syntax named_value();
  Syntax lambda();
  /// Up to `closer`, after an opening bracket.
  Syntax list(std::string_view closer);

  Syntax statement();
  Syntax block(bool has_cases = false);
  /// A first statement and a condition, in brackets, as the first parts of `owner`.
  void head(Syntax& owner);
  Syntax for_loop();
  /// Unknown if it is not understood.
  Syntax body();

  bool at_type(std::size_t ahead = 0) const;
  bool at_declaration() const;
  Syntax type();
  /// With any & or *.
  Syntax modified(Syntax type);
  Syntax variable(const Syntax& type);
  /// With `may_end`, it stops at a colon, as in a loop over a range.
  Syntax declaration(bool may_end = false);
  Syntax function(Syntax result, std::string name, Syntax template_parameters);
  Syntax template_parameters();
  Syntax structure();
  Syntax enumeration();
  Syntax outer_declaration();
  Syntax skipped(const ir::Obstacle& obstacle);

  const std::vector<Token>& tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  std::set<std::string> types_{"Cell", "Neighbour"};
  std::set<std::string> templates_{"chance", "random", "random_below"};
};

}  // namespace halocell::rules::cpp
