#include "io/patterns/spans.hpp"

#include <bit>
#include <map>

namespace halocell::io {
namespace {

/// Turns spans that come in reading order into tiles.
class Painter {
 public:
  Painter(const Box& wanted, int planes, const TileSink& sink) : wanted_(wanted), planes_(planes), sink_(sink) {}

  void paint(const Box& span, State state) {
    for (Box cells = span.intersection(wanted_); !cells.empty(); cells.low[kX] = tile_->box().high[kX]) {
      if (!tile_ || tile_->box().intersection(cells).empty()) {
        flush();
        tile_.emplace(band_at(wanted_, cells.low[kX], cells.low[kY], cells.low[kZ]), planes_);
      }
      tile_->fill(cells.low, tile_->box().intersection(cells).extent(kX), state);
    }
  }

  void flush() const {
    if (tile_) sink_(*tile_);
  }

 private:
  Box wanted_;
  int planes_;
  const TileSink& sink_;
  std::optional<Tile> tile_;
};

void paint_as_read(SpanReader& spans, const Point& offset, const Box& wanted, Painter& painter) {
  const std::pair end(wanted.high[kZ] - 1 - offset[kZ], wanted.high[kY] - offset[kY]);
  for (auto span = spans.next(); span && std::pair(span->z, span->y) < end; span = spans.next()) {
    painter.paint(span->box().shifted(offset), span->state);
  }
}

void paint_sorted(SpanReader& spans, const Point& offset, const Box& wanted, Painter& painter) {
  constexpr Index kBits = 64;
  std::map<std::pair<Index, Index>, std::uint64_t> words;  // By row and first column.
  while (const auto span = spans.next()) {
    const Box cells = span->box().shifted(offset).intersection(wanted);
    for (Index x = cells.low[kX]; !cells.empty() && x < cells.high[kX]; ++x) {
      const Index first = round_down(x, kBits);
      words[{cells.low[kY], first}] |= std::uint64_t{1} << (x - first);
    }
  }
  for (const auto& [place, word] : words) {
    for (std::uint64_t bits = word; bits != 0; bits &= bits - 1) {
      painter.paint(Box::rectangle(place.second + std::countr_zero(bits), place.first, 1, 1), 1);
    }
  }
}

class SpanPattern final : public Pattern {
 public:
  SpanPattern(PatternHeader header, SpanOrder order, SpanOpener open)
      : header_(std::move(header)), order_(order), open_(std::move(open)) {}

  const PatternHeader& header() const override { return header_; }

  Box live_box(const Rule& rule) const override { return box_of_spans(*open_(rule)); }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override {
    Painter painter(wanted, rule.planes(), sink);
    (order_ == SpanOrder::kReading ? paint_as_read : paint_sorted)(*open_(rule), offset, wanted, painter);
    painter.flush();
  }

 private:
  PatternHeader header_;
  SpanOrder order_;
  SpanOpener open_;
};

}  // namespace

Box box_of_spans(SpanReader& spans) {
  Box live;
  while (const auto span = spans.next()) live = live.hull(span->box());
  return live;
}

std::unique_ptr<Pattern> pattern_of_spans(PatternHeader header, SpanOrder order, SpanOpener open) {
  return std::make_unique<SpanPattern>(std::move(header), order, std::move(open));
}

std::string state_beyond(int state, const Rule& rule) {
  return fmt::format("state {} is beyond {}, which has {} states", state, rule.name(), rule.states());
}

}  // namespace halocell::io
