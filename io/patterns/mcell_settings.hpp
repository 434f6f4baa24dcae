// What the lines of an MCell file say besides its cells, in Golly's terms.
#pragma once

#include "io/pattern.hpp"

namespace halocell::io {

class McellSettings {
 public:
  /// Takes any line that starts with '#'. Those that only concern MCell's display are passed over.
  void read(const Sourced& line);

  /// `live` is the box of the live cells, by which MCell places them.
  PatternHeader header(const Box& live) const;
  /// How many states the file shows. MCell colours the cells of a two-state rule by age, and saves those colours.
  int colours() const { return colours_; }
  /// Whether a state beyond a two-state rule's is such a colour. Older files of Weighted Life do not count theirs.
  bool is_age(int state) const;
  /// Golly's number for a state, which differs only in the longer forms of the table for LifeHistory.
  int golly_state(int state) const;

 private:
  void add_to_rule(const Sourced& part);
  void set_rule(PatternHeader& header) const;

  std::string game_;
  std::optional<Sourced> rule_;
  std::optional<Sourced> golly_rule_;
  std::optional<Point> board_;
  bool renumbered_ = false;
  bool wraps_ = false;
  int colours_ = 0;
};

}  // namespace halocell::io
