#include "tests/support/random_cpp_rule.hpp"

#include <fmt/format.h>

#include <array>
#include <random>
#include <vector>

namespace halocell::test {
namespace {

class RuleWriter {
 public:
  explicit RuleWriter(unsigned seed) : random_(seed) {}

  RandomCppRule write() {
    dimensions_ = std::array{2, 2, 2, 2, 1, 3}[below(6)];
    radius_ = dimensions_ < 3 ? std::array{1, 1, 1, 2, 3}[below(5)] : 1;
    is_random_ = below(3) != 0;
    std::string text =
        fmt::format("DIMENSIONS({});\nRADIUS({});\nPARAMETER(double, p, 0.3, 0, 1);\n", dimensions_, radius_);
    std::string start;
    for (int i = 0, count = 1 + below(2); i < count; ++i) {
      const int low = std::array{0, 0, 0, -1, -2, 1}[below(6)];
      const Range& field = fields_.emplace_back(Range{fmt::format("f{}", i), low, 2 + below(5)});
      text += fmt::format("FIELD(int8_t, {}, {}, {});\n", field.name, low, low + field.values - 1);
      start += fmt::format(" cell.{} = {} + random_below({});", field.name, low, field.values);
    }
    text +=
        "constexpr int kTable[] = {3, 1, 0, 2, 2};\n"
        "template <class Number> int around(Number value, int count) { return (value % count + count) % count; }\n"
        "START {" +
        start + " }\n";
    constexpr std::array kHeads{"UPDATE", "UPDATE", "UPDATE(checkerboard)", "UPDATE(sublattices, 2)",
                                "UPDATE(margolus)"};
    text += phase(kHeads[below(5)]);
    if (below(4) == 0) text += phase("PHASE(after)");
    return {text + "MEAN(first) { return cell.f0 * (1 + generation % 3) + at(1).f0; }\n", dimensions_};
  }

 private:
  struct Range {
    std::string name;
    int low;
    int values;
  };

  int below(int bound) { return static_cast<int>(random_() % bound); }
  const Range& any_field() { return fields_[below(static_cast<int>(fields_.size()))]; }

  /// A # stands for an expression, and an @ for a small number.
  std::string filled(std::string_view form, int depth) {
    std::string text;
    for (const char c : form)
      text += c == '#' ? expression(depth - 1) : c == '@' ? std::to_string(1 + below(4)) : std::string(1, c);
    return text;
  }

  std::string offset() {
    std::string text;
    for (int axis = 0; axis < dimensions_; ++axis)
      text += fmt::format("{}{}", axis > 0 ? ", " : "", below(2 * radius_ + 1) - radius_);
    return text;
  }

  std::string read() {
    const std::string cell = in_block_       ? fmt::format("block[{}]", below(1 << dimensions_))
                             : below(4) == 0 ? "cell"
                                             : "at(" + offset() + ")";
    return cell + "." + any_field().name;
  }

  std::string sum() {
    const std::string term = filled(std::array{"c.$", "c.$ == @", "c.$ != 1", "c.$ > 0 ? @ : -1"}[below(4)], 0);
    const std::size_t field = term.find('$');
    const char* shape = std::array{"box", "diamond", "disc"}[below(3)];
    return fmt::format("sum_over({}({}), [](Cell c) {{ return {}{}{}; }})", shape, radius_, term.substr(0, field),
                       any_field().name, term.substr(field + 1));
  }

  std::string expression(int depth) {
    constexpr std::array kPlain{
        "(# + #)",          "(# - #)",          "(# == #)",     "(# < #)",   "(# >= @)",   "(# ? # : #)",
        "(# && #)",         "(# || #)",         "!#",           "(# & @)",   "(# ^ #)",    "(# % @)",
        "(# / @)",          "(# * @)",          "(# >> 1)",     "min(#, #)", "abs(# - @)", "kTable[around(#, 5)]",
        "(# * 0.7f > 1.2)", "int(p * 3.3 * #)", "(#) * (# > 0)"};
    constexpr std::array kRandom{
        "chance(p)",           "chance(0.5)",    "chance(0.004)",     "chance(exp(-0.4 * around(#, 4)))",
        "random_below(1 + @)", "(random() < p)", "int(random() * 3)", "chance(1 - p * p)"};
    if (depth > 0 && is_random_ && below(5) == 0 && draws_++ < 3) return filled(kRandom[below(8)], depth);
    if (depth > 0) return filled(kPlain[below(static_cast<int>(kPlain.size()))], depth);
    const int kind = below(20);
    if (kind < 3) return std::array{"a", "b", "a"}[kind];
    if (kind == 3)
      return std::array{"int((x + y) & 1)", "int(generation % 3)", "int((y + generation) & 1)", "int(x & 3)"}[below(4)];
    if (kind == 4 && !in_block_) return "inside(" + offset() + ")";
    return kind < 7 && !in_block_ ? sum() : read();
  }

  std::string statement() {
    constexpr std::array kForms{
        "a += #;",
        "if (#) b = #; else a -= #;",
        "switch (#) { case 0: a = #; break; case 1: ++b; default: b ^= 1; }",
        "for (int i = 0; i < 3; ++i) { if (# == i) continue; if (a > 2 + i) break; ++a; }",
        "{ int counts[3] = {}; ++counts[around(#, 3)]; counts[around(#, 3)] += 2; b += counts[1]; }",
        "b = [&](int k) { if (k > 1) return k - a; return a + 1; }(#);"};
    return "  " + filled(kForms[below(6)], 2) + "\n";
  }

  std::string phase(const std::string& head) {
    in_block_ = head == "UPDATE(margolus)";
    std::string text = head + " {\n  int a = 0, b = 1;\n";
    for (int i = below(3); i >= 0; --i) text += statement();
    for (int k = 0; k < (in_block_ ? 2 : 1); ++k) {
      for (const Range& field : fields_) {
        const std::string cell = in_block_ ? fmt::format("block[{}]", below(1 << dimensions_)) : "cell";
        const std::string more = expression(2);
        text += fmt::format("  {}.{} = {} + around(a + b + {} + {}, {});\n", cell, field.name, field.low, read(), more,
                            field.values);
      }
    }
    return text + "}\n";
  }

  std::mt19937 random_;
  int dimensions_ = 2;
  int radius_ = 1;
  bool is_random_ = false;
  bool in_block_ = false;
  int draws_ = 0;
  std::vector<Range> fields_;
};

}  // namespace

RandomCppRule random_cpp_rule(unsigned seed) { return RuleWriter(seed).write(); }

}  // namespace halocell::test
