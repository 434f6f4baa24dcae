// What the text formats share: each gives its live cells as spans, and those become a box or tiles here.
#pragma once

#include <functional>

#include "io/pattern.hpp"

namespace halocell::io {

/// Live cells of one state, side by side.
struct Span {
  Index x = 0;
  Index y = 0;
  Index length = 0;
  State state = 0;
  Index z = 0;

  Box box() const { return Box::rectangle(x, y, length, 1).slice(z); }
};

/// One pass over a file. It is not called again once it has given nothing.
class SpanReader {
 public:
  virtual ~SpanReader() = default;
  virtual std::optional<Span> next() = 0;
};

Box box_of_spans(SpanReader& spans);

enum class SpanOrder {
  /// Row by row, slice by slice. Tiles leave as they fill, and reading stops below the wanted box.
  kReading,
  /// In one slice, in any order, overlapping or not, and all in state 1. The wanted ones are gathered first, as words
  /// of bits.
  kAny,
};

using SpanOpener = std::function<std::unique_ptr<SpanReader>(const Rule&)>;

/// Each call of the pattern makes a pass of its own.
std::unique_ptr<Pattern> pattern_of_spans(PatternHeader header, SpanOrder order, SpanOpener open);

/// The cause to give for a state that `rule` lacks.
std::string state_beyond(int state, const Rule& rule);

}  // namespace halocell::io
