// The rule of one of Golly's .rule files, whether a table or a tree.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/diagram/layered_diagram.hpp"
#include "compiler/ir/rule.hpp"
#include "rules/golly/rule_text.hpp"
#include "rules/golly/rule_tree.hpp"

namespace halocell::rules {

class FileRule : public Rule {
 public:
  struct Facts {
    std::string name;
    int states = 0;
    std::string source;
    std::vector<Colour> colours;
    std::optional<std::filesystem::path> file;
  };

  std::string name() const final { return facts_.name; }
  int states() const final { return facts_.states; }
  /// Under a oneDimensional table too, where each row goes its own way.
  int dimensions() const final { return 2; }
  int reach() const final { return 1; }
  std::string_view source() const final { return facts_.source; }
  std::vector<Colour> colours() const final { return facts_.colours; }
  const std::optional<std::filesystem::path>& file() const { return facts_.file; }

  /// A circuit if there is a small one, and else the diagram.
  Lowering lower() const final;
  /// Reduced, and held against next(). Throws InputError for a table that would grow past the limits.
  LayeredDiagram diagram() const;

 protected:
  explicit FileRule(Facts facts) : facts_(std::move(facts)) {}

 private:
  virtual LayeredDiagram first_diagram() const = 0;
  virtual void check(const DecisionDiagram& diagram) const = 0;

  Facts facts_;
};

/// Whether `name` can be a file's name, and stand in a pattern's header.
bool is_plain_rule_name(std::string_view name);

struct RuleOrigin {
  std::optional<std::filesystem::path> file = {};
  /// Then it has no source, since its name brings it back.
  bool built_in = false;
};

/// Throws InputError.
std::shared_ptr<const FileRule> make_file_rule(const RuleText& text, const std::string& name, const RuleOrigin& origin);

std::shared_ptr<const FileRule> make_tree_rule(FileRule::Facts facts, RuleTree tree);

}  // namespace halocell::rules
