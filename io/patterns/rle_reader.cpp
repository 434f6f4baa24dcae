#include <cctype>

#include "base/text.hpp"
#include "io/patterns/own_comments.hpp"
#include "io/patterns/rle.hpp"
#include "io/patterns/run_reader.hpp"
#include "io/rasters/raster.hpp"
#include "rules/golly/rule_file.hpp"

namespace halocell::io {
namespace {

using HeaderReader = RleHeader (*)(TextReader&);

class RleReader final : public RunReader {
 public:
  RleReader(const std::filesystem::path& path, HeaderReader read_header, const Rule& rule)
      : RunReader(path), header_(read_header(text())), rule_(rule), states_(rule.states()) {}

 private:
  bool has_slices() const override { return header_.pattern.dimensions == 3; }

  bool skip_between_runs() override {
    bool line_ended = false;
    for (int c = text().peek(); c == '#' || std::isspace(c) != 0; c = text().peek()) {
      line_ended = line_ended || c == '\n';
      if (text().get() == '#') text().get_line(0);
    }
    return line_ended;
  }

  State read_state(int tag) override {
    if (tag == 'b' || tag == 'o') return tag == 'o' ? 1 : 0;
    if (states_ == 2 && (tag == 'B' || tag == 'O')) {
      if (!capitals_at_) capitals_at_ = text().place();
      saw_capital_o_ = saw_capital_o_ || tag == 'O';
      return tag == 'O' ? 1 : 0;
    }
    int state = 0;
    if (is_state_letter(tag)) {
      state = tag - 'A' + 1;
    } else if (tag >= 'p' && tag <= 'y') {
      // Wrapping at a fixed width may part a state's two letters.
      if (states_ > kStateLetters + 1) skip_between_runs();
      // On their own, these letters mark live cells in older files.
      if (!is_state_letter(text().peek())) return 1;
      state = kStateLetters * (tag - 'p' + 1) + text().get() - 'A' + 1;
    } else if (tag != '.') {
      text().fail_at(tag, std::islower(tag) != 0 ? "RLE, whose states are b and o, or capital letters" : "RLE");
    }
    if (state >= states_) text().fail(state_beyond(state, rule_));
    saw_state_letters_ = true;
    return static_cast<State>(state);
  }

  void finish(bool saw_end_mark) override {
    if (!header_.has_size_line && !(saw_cells() && (saw_end_mark || saw_row_end()))) text().fail(kNoPattern);
    if (!saw_end_mark && !saw_cells() && !header_.pattern.frame.empty()) text().fail("no cells follow the header");
    if (!saw_end_mark) check_whole();
    // B and O are b and o in capitals, unless the file shows that it uses letters for states.
    if (capitals_at_ && (saw_state_letters_ || !saw_capital_o_)) {
      throw InputError("{}: the letters B and O are states 2 and 15, beyond {}, which has 2 states", *capitals_at_,
                       rule_.name());
    }
  }

  void check_whole() {
    const PatternHeader& header = header_.pattern;
    const int axes = header.dimensions;
    const std::optional<Index> wanted = header.provenance ? header.provenance->population : std::nullopt;
    if (wanted && *wanted > population()) {
      text().fail(
          fmt::format("the file was cut short: it has no '!', and {} of its {} live cells", population(), *wanted));
    }
    if (Box::of_size(reached()).contains(header.frame)) return;
    text().fail(
        fmt::format("the file was cut short: it has no '!', and its cells span {} of the header's {}. If it is whole, "
                    "end it with '!'",
                    format_extents(reached(), axes), format_extents(header.frame.size(), axes)));
  }

  RleHeader header_;
  const Rule& rule_;
  int states_;
  bool saw_state_letters_ = false;
  bool saw_capital_o_ = false;
  std::optional<std::string> capitals_at_;
};

/// Takes that mark from the start of a line, and tells whether it was there. Any other comment is taken whole.
bool skip_table_comment(TextReader& text) {
  if (text.peek() != kTableComment[0]) return false;
  text.get();
  if (text.peek() != kTableComment[1]) {
    text.get_line(0);
    return false;
  }
  text.get();
  if (text.peek() == kTableComment[2]) text.get();
  return true;
}

std::unique_ptr<Pattern> open_with(HeaderReader read_header, const std::filesystem::path& path) {
  TextReader text(path);
  return pattern_of_spans(read_header(text).pattern, SpanOrder::kReading,
                          [=](const Rule& rule) { return std::make_unique<RleReader>(path, read_header, rule); });
}

}  // namespace

RulePointer embedded_rule(const std::filesystem::path& path, const std::string& name) {
  if (is_image(path.native())) return nullptr;
  TextReader text(path);
  std::string source;
  bool is_in_comments = false;
  while (!lower_case(source).starts_with("@rule")) {
    if (text.skip_to_ink() == TextReader::kEnd) return nullptr;
    is_in_comments = skip_table_comment(text);
    source = text.get_line(text.peek() == '@' ? TextReader::kLongestLine : 0);
  }
  const std::string origin = "the @RULE at " + text.place();
  for (int c = text.get(); c != TextReader::kEnd; c = text.get()) {
    if (c == '\n' && is_in_comments && !skip_table_comment(text)) break;
    rules::check_rule_file_size((source += static_cast<char>(c)).size(), origin);
  }
  const rules::RuleText rule = rules::part_rule_text(source, origin);
  if (lower_case(rule.name) != lower_case(name) || rule.form == rules::RuleText::Form::kNone) return nullptr;
  return rules::make_file_rule(rule, name, {});
}

std::unique_ptr<Pattern> open_rle(const std::filesystem::path& path) { return open_with(read_rle_header, path); }

std::unique_ptr<Pattern> open_rle3(const std::filesystem::path& path) { return open_with(read_rle3_header, path); }

}  // namespace halocell::io
