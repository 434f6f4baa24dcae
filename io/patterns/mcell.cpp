// The .mcl files of Mirek's Cellebration: a line for each setting, and runs of cells on the lines that start with #L.
#include <cctype>

#include "io/patterns/mcell_settings.hpp"
#include "io/patterns/run_reader.hpp"
#include "io/patterns/text_format.hpp"

namespace halocell::io {
namespace {

class McellReader : public RunReader {
 protected:
  using RunReader::RunReader;

  virtual void read_setting(const Sourced& line) = 0;

  /// A state as the file numbers it. `prefixes` tells whether the file may have states of two letters.
  int read_letters(int tag, bool prefixes) {
    if (tag == '.') return 0;
    if (is_state_letter(tag)) return tag - 'A' + 1;
    if (tag >= 'a' && tag <= 'j') {
      skip_between_runs();
      if (is_state_letter(text().peek())) return kStateLetters * (tag - 'a' + 1) + text().get() - 'A' + 1;
    }
    if (prefixes || !is_state_letter(std::toupper(tag))) text().fail_at(tag, "MCell, whose states are capital letters");
    return tag - 'a' + 1;
  }

 private:
  bool skip_between_runs() final {
    text().skip_blanks();
    if (in_cells_ && !text().at_line_end()) return false;
    for (in_cells_ = false; !in_cells_ && text().skip_to_ink() != TextReader::kEnd;) {
      if (text().get() != '#') text().fail("this line does not start with '#', as all of MCell's do");
      const bool key_l = std::toupper(text().peek()) == 'L';
      if (key_l) text().get();
      if (key_l && std::isalpha(text().peek()) == 0) {
        text().skip_blanks();
        in_cells_ = !text().at_line_end();
      } else {
        read_setting({(key_l ? "#L" : "#") + text().get_line(), text().place()});
      }
    }
    return true;
  }

  void finish(bool saw_end_mark) final {
    if (saw_end_mark) text().fail_at('!', "MCell");
  }

  bool in_cells_ = false;
};

/// The first pass, which has no rule yet. It gathers the settings, and tells only live cells from dead ones.
class Survey final : public McellReader {
 public:
  explicit Survey(const std::filesystem::path& path) : McellReader(path) {}

  const McellSettings& settings() const { return settings_; }

 private:
  void read_setting(const Sourced& line) override { settings_.read(line); }
  State read_state(int tag) override { return read_letters(tag, false) == 0 ? 0 : 1; }

  McellSettings settings_;
};

class CellReader final : public McellReader {
 public:
  CellReader(const std::filesystem::path& path, const McellSettings& settings, const Rule& rule)
      : McellReader(path), settings_(settings), rule_(rule) {}

 private:
  void read_setting(const Sourced& /*line*/) override {}

  State read_state(int tag) override {
    const int ages = rule_.states() == 2 ? settings_.colours() : 0;
    const int state = settings_.golly_state(read_letters(tag, std::max(rule_.states(), ages) > kStateLetters + 1));
    if (state < rule_.states()) return static_cast<State>(state);
    if (rule_.states() > 2 || !settings_.is_age(state)) text().fail(state_beyond(state, rule_));
    return 1;
  }

  const McellSettings& settings_;
  const Rule& rule_;
};

}  // namespace

std::unique_ptr<Pattern> open_mcell(const std::filesystem::path& path) {
  Survey survey(path);
  const Box live = box_of_spans(survey);
  return pattern_of_spans(survey.settings().header(live), SpanOrder::kReading,
                          [path, settings = survey.settings()](const Rule& rule) {
                            return std::make_unique<CellReader>(path, settings, rule);
                          });
}

}  // namespace halocell::io
