#include "plan/tile.hpp"

#include <bit>

namespace halocell {
namespace {

constexpr int bit_of(Index x) { return static_cast<int>(x & (kWordBits - 1)); }

}  // namespace

Tile::Tile(const Box& box, int planes) : box_(box), patch_(box, {planes, 1}), words_(patch_.words()) {}

Index Tile::word_index(int plane, Index x, Index y) const {
  const Point& origin = patch_.box().low;
  return plane * patch_.plane_words() + (y - origin[kY]) * patch_.row_words() + (x - origin[kX]) / kWordBits;
}

State Tile::at(Index x, Index y) const {
  unsigned state = 0;
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    state |= (words_[word_index(plane, x, y)] >> bit_of(x) & 1) << plane;
  }
  return static_cast<State>(state);
}

void Tile::fill(Index x, Index y, Index length, State state) {
  for (const Index end = x + length; x < end;) {
    const Index count = std::min<Index>(end - x, kWordBits - bit_of(x));
    for (int plane = 0; plane < patch_.format().planes; ++plane) {
      if (state >> plane & 1) words_[word_index(plane, x, y)] |= ~Word{0} >> (kWordBits - count) << bit_of(x);
    }
    x += count;
  }
}

Index Tile::run_end(Index x, Index y) const {
  Index end = box_.high[kX];
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    const Word* word = &words_[word_index(plane, x, y)];
    const Word same = (*word >> bit_of(x) & 1) != 0 ? ~Word{0} : 0;
    Word differ = (*word ^ same) >> bit_of(x) << bit_of(x);
    Index start = x - bit_of(x);
    for (; differ == 0 && start + kWordBits < end; start += kWordBits) differ = *++word ^ same;
    end = std::min(end, start + std::countr_zero(differ));
  }
  return end;
}

void Tile::read_row(Index y, std::span<State> states) const {
  std::ranges::fill(states, 0);
  const std::size_t skipped = bit_of(box_.low[kX]);
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    const Word* row = &words_[word_index(plane, box_.low[kX], y)];
    for (std::size_t i = 0; i < states.size(); ++i) {
      states[i] |= (row[(i + skipped) / kWordBits] >> (i + skipped) % kWordBits & 1) << plane;
    }
  }
}

void Tile::write_row(Index y, std::span<const State> states) {
  const std::size_t skipped = bit_of(box_.low[kX]);
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    Word* row = &words_[word_index(plane, box_.low[kX], y)];
    for (std::size_t i = 0; i < states.size(); ++i) {
      row[(i + skipped) / kWordBits] |= (Word{states[i]} >> plane & 1) << (i + skipped) % kWordBits;
    }
  }
}

void Tile::add(const Tile& part) {
  const Index x = part.box_.low[kX];
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    for (Index y = part.box_.low[kY]; y < part.box_.high[kY]; ++y) {
      const Word* from = &part.words_[part.word_index(plane, x, y)];
      Word* to = &words_[word_index(plane, x, y)];
      std::transform(from, from + part.patch_.row_words(), to, to, std::bit_or{});
    }
  }
}

Box Tile::live_box() const {
  Box live;
  const auto any = [](Word word) { return word != 0; };
  for (int plane = 0; plane < patch_.format().planes; ++plane) {
    for (Index y = box_.low[kY]; y < box_.high[kY]; ++y) {
      const std::span row = words().subspan(word_index(plane, box_.low[kX], y), patch_.row_words());
      const auto first = std::ranges::find_if(row, any);
      if (first == row.end()) continue;
      const auto last = std::find_if(row.rbegin(), row.rend(), any);
      const Index left = (first - row.begin()) * kWordBits + std::countr_zero(*first);
      const Index right = (row.rend() - last) * kWordBits - std::countl_zero(*last);
      live = live.hull(Box::rectangle(patch_.box().low[kX] + left, y, right - left, 1));
    }
  }
  return live;
}

Box band_at(const Box& whole, Index x, Index y) {
  const Index width = std::min(whole.extent(kX), kTileCells);
  const Index height = kTileCells / std::max<Index>(width, kWordBits);
  const Point& origin = whole.low;
  return whole.intersection(Box::rectangle(origin[kX] + round_down(x - origin[kX], width),
                                           origin[kY] + round_down(y - origin[kY], height), width, height));
}

void for_each_band(const Box& whole, const std::function<void(const Box&)>& visit) {
  if (whole.empty()) return;
  Box band;
  for (Index y = whole.low[kY]; y < whole.high[kY]; y = band.high[kY]) {
    for (Index x = whole.low[kX]; x < whole.high[kX]; x = band.high[kX]) {
      band = band_at(whole, x, y);
      visit(band);
    }
  }
}

}  // namespace halocell
