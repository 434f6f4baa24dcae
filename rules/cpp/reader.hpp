// Goes once through a C++ rule's tokens, and notes what they declare.
#pragma once

#include "base/error.hpp"
#include "rules/cpp/call_edits.hpp"
#include "rules/cpp/declaration_cursor.hpp"

namespace halocell::rules {

class Reader : DeclarationCursor {
 public:
  Reader(std::string_view text, std::string file);

  FieldProgram read();

 private:
  static constexpr int kLongestRadius = 64;
  /// In place of a phase's, until the rule's is known.
  static constexpr int kWholeRadius = -1;
  static constexpr std::size_t kMaxObservables = 16;
  static constexpr std::string_view kSiteNames =
      " x y z width height depth generation cell state at inside random random_bits chance fail ";

  // program_reader.cpp
  /// Whether the next token does.
  bool opens_bracket() const;
  void end_block();
  /// A member, or a local such as a loop's x, is not the cell's place.
  void note_place(std::size_t at);
  void note_use(std::string_view word, bool only_at_start);
  void read_directive(std::string_view text);
  void declare(const std::string& word);
  void declare_rewritten(std::string_view word);
  /// From this token to the last that was read.
  std::string_view text_since(std::string_view first) const;
  /// Every line keeps its number.
  void rewrite(std::string_view text, const std::string& with);
  void finish();

  // read_values.cpp
  void declare_field();
  /// After the parameters, one of which may give the highest value.
  void set_range(std::size_t index, Tokens lowest, Tokens highest);
  /// It becomes a constant, and in finish() a count.
  void declare_state();
  void finish_states();
  void declare_parameter();
  void declare_layer(std::string_view word);
  /// It becomes a constant array, of zeros if it has no values.
  void declare_table(std::string_view word);

  // read_blocks.cpp
  void declare_update();
  void declare_phase();
  void add_phase(const FieldProgram::Phase& phase);
  void declare_observable(const std::string& word, FieldProgram::Observable::Kind kind);
  void declare_derived(std::string_view word);
  void declare_picture();

  // read_convolutions.cpp
  void declare_convolution(std::string_view word);
  /// Of a name that may be a convolution's, in these phases.
  void note_call(std::string_view word, unsigned phases);
  void finish_convolutions();

  CppEdits edits_;
  std::vector<std::tuple<std::size_t, Tokens, Tokens>> ranges_;
  /// Of each named state's declaration, with its line.
  std::vector<std::pair<std::string_view, int>> state_texts_;
  /// The field that each convolution names.
  std::vector<Tokens> convolved_;
  /// A bit for each phase that calls a name.
  std::map<std::string, unsigned> callers_;
  OwnNames own_names_;
  std::set<std::string_view> locals_;
  bool in_block_ = false;
  bool in_phase_ = false;
  bool in_start_ = false;
};

}  // namespace halocell::rules
