#include "kernels/bit_sliced/microtile_stepper.hpp"

#include <bit>

#include "kernels/common/arguments.hpp"

namespace halocell::kernels {
namespace {

constexpr Index kLineBytes = sizeof(kernel::Microtile);
/// The first so many are set aside, and stand in for the neighbours of one that is being loaded.
constexpr Word kAround = 9;
constexpr Word kItself = 4;

Word lines_for(Index words) { return static_cast<Word>(ceil_div(words * kWordBytes, kLineBytes)); }

}  // namespace

MicrotileStepper::MicrotileStepper(const Plan& plan, const HostModule& module)
    : step_(module.function<void(const kernel::MicrotileStep*)>("advance_microtiles")),
      live_(plan.problem().live_box()),
      planes_(plan.format().planes),
      words_(plan.format().interleave),
      size_{plan.format().run_cells(), plan.device().vector_bits / kWordBits, 1},
      columns_around_(plan.storage().needs_side_margins ? 0 : static_cast<int>(plan.problem().size[kX] / size_[kX])),
      tile_lines_(1 + lines_for(2 * size_[kY] * planes_ * words_)),
      mask_lines_(lines_for(size_[kY] * words_)),
      index_(1024) {}

Word* MicrotileStepper::cells_of(Word place, int parity) const {
  return reinterpret_cast<Word*>(first_ + place + 1) + size_[kY] * parity * planes_ * words_;
}

Box MicrotileStepper::box_of(const Tile& tile) const {
  return Box::of_size(size_)
      .shifted({tile.column * size_[kX], tile.row * size_[kY], tile.slice})
      .shifted(round_->stored.low);
}

Word MicrotileStepper::allocate(Word lines) {
  const Index most = std::min<Index>(std::ssize(round_->memory) / kLineBytes, UINT32_MAX);
  if (used_lines_ + lines > most) return 0;
  return static_cast<Word>(std::exchange(used_lines_, used_lines_ + lines));
}

// The same as gather(), where all of that is stored.
template <int Words>
void MicrotileStepper::gather_within(Word place, const Box& box) {
  const kernel::View cells = round_->cells.slice(box.low[kZ]);
  const Index rows = size_[kY];
  const Index pitch = cells.row_words;
  for (int plane = 0; plane < planes_; ++plane) {
    const Word* from = cells.address(plane, box.low[kY], box.low[kX] / kWordBits);
    // Where each word of a row goes, from the one to the west on.
    std::array<Word*, Words + 2> to{};
    for (int w = -1; w <= Words; ++w) {
      const Word side = w < 0 ? 0 : w < Words ? 1 : 2;
      const Index vector = (plane * Words + (w + Words) % Words) * rows;
      to[w + 1] = cells_of(side == 1 ? place : (3 + side) * tile_lines_, 0) + vector;
      cells_of(side * tile_lines_, 0)[vector + rows - 1] = from[w - pitch];
      cells_of((6 + side) * tile_lines_, 0)[vector] = from[w + rows * pitch];
    }
    for (Index row = 0; row < rows; ++row, from += pitch) {
      for (int w = -1; w <= Words; ++w) to[w + 1][row] = from[w];
    }
  }
}

void MicrotileStepper::gather(Word place) {
  const Box box = box_of(tile(place));
  const Box& stored = round_->stored;
  if (stored.contains(box.grown({1, 1, 0})))
    return words_ == 1   ? gather_within<1>(place, box)
           : words_ == 2 ? gather_within<2>(place, box)
                         : gather_within<4>(place, box);
  const kernel::View cells = round_->cells.slice(box.low[kZ]);
  const Index rows = size_[kY];
  const Index top = std::max(box.low[kY], stored.low[kY]) - box.low[kY];
  const Index bottom = std::min(box.high[kY], stored.high[kY]) - box.low[kY];
  const bool has_above = box.low[kY] > stored.low[kY] && box.low[kY] <= stored.high[kY];
  const bool has_below = box.high[kY] >= stored.low[kY] && box.high[kY] < stored.high[kY];
  const Index pitch = cells.row_words;
  for (int w = -1; w <= words_; ++w) {
    const Word side = w < 0 ? 0 : w < words_ ? 1 : 2;
    const Index word =
        columns_around_ > 0 ? (box.low[kX] / kWordBits + w + pitch) % pitch : box.low[kX] / kWordBits + w;
    const bool is_stored = word >= cells.first_word && word < cells.first_word + pitch;
    for (int plane = 0; plane < planes_; ++plane) {
      const Index vector = (plane * words_ + (w + words_) % words_) * rows;
      Word* to = cells_of(side == 1 ? place : (3 + side) * tile_lines_, 0) + vector;
      const Index corner =
          plane * cells.plane_words + (box.low[kY] - cells.first_row) * pitch + word - cells.first_word;
      if (!is_stored || bottom - top < rows) std::fill_n(to, rows, 0);
      for (Index row = top; row < bottom && is_stored; ++row) to[row] = cells.words[corner + row * pitch];
      cells_of(side * tile_lines_, 0)[vector + rows - 1] = is_stored && has_above ? cells.words[corner - pitch] : 0;
      cells_of((6 + side) * tile_lines_, 0)[vector] = is_stored && has_below ? cells.words[corner + rows * pitch] : 0;
    }
  }
}

// It may blink, so its cells of odd generations are worked out too.
Word MicrotileStepper::load(int column, int row, int slice) {
  const Word place = allocate(tile_lines_);
  if (place == 0) return 0;
  Tile& loaded = tile(place) = {.column = column, .row = row, .slice = slice};
  for (Word i = 0; i < kAround; ++i) loaded.around[i] = i == kItself ? place : i * tile_lines_;
  if (const Box box = box_of(loaded); !live_.contains(box)) {
    if (allocate(mask_lines_) == 0) return 0;
    loaded.inside = tile_lines_;
    Word* mask = reinterpret_cast<Word*>(&loaded + loaded.inside);
    for (int w = 0; w < words_; ++w) {
      const Word columns = round_->cells.bits_within(rectangle_of(live_), box.low[kX] / kWordBits + w);
      for (Index y = box.low[kY]; y < box.high[kY]; ++y)
        *mask++ = y >= live_.low[kY] && y < live_.high[kY] ? columns : 0;
    }
  }
  gather(place);
  Word stirred = 0;
  const kernel::MicrotileStep step{first_, &place, 1, 0, &stirred, nullptr};
  step_(&step);
  return place;
}

Word& MicrotileStepper::slot_of(int column, int row, int slice) {
  const std::uint64_t hash = static_cast<Word>(column) * 0x9E3779B97F4A7C15 +
                             static_cast<Word>(row) * 0xC2B2AE3D27D4EB4F +
                             static_cast<Word>(slice) * 0x165667B19E3779F9;
  for (std::size_t i = hash >> 32;; ++i) {
    Word& slot = index_[i & (index_.size() - 1)];
    if (slot == 0 || (tile(slot).column == column && tile(slot).row == row && tile(slot).slice == slice)) return slot;
  }
}

void MicrotileStepper::grow_index() {
  const std::vector<Word> before = std::exchange(index_, std::vector<Word>(2 * index_.size()));
  for (const Word place : before) {
    if (place != 0) slot_of(tile(place).column, tile(place).row, tile(place).slice) = place;
  }
}

Word MicrotileStepper::find_or_load(int column, int row, int slice) {
  if (columns_around_ > 0) column = (column + columns_around_) % columns_around_;
  if (4 * loaded_ > std::ssize(index_)) grow_index();
  Word& slot = slot_of(column, row, slice);
  if (slot == 0) {
    slot = load(column, row, slice);
    ++loaded_;
  }
  return slot;
}

bool MicrotileStepper::link(Word place) {
  Tile& linking = tile(place);
  for (int i = 0; i < static_cast<int>(kAround); ++i) {
    linking.around[i] = find_or_load(linking.column + i % 3 - 1, linking.row + i / 3 - 1, linking.slice);
    if (linking.around[i] == 0) return false;
  }
  linking.is_linked = 1;
  linked_.push_back(place);
  return true;
}

bool MicrotileStepper::list_restless(std::span<const Box> restless) {
  used_lines_ = Index{kAround} * tile_lines_;
  std::ranges::fill(index_, 0);
  loaded_ = steps_ = 0;
  linked_.clear();
  list_.clear();
  bool has_room = true;
  for (const Box& each : restless) {
    const Box box = each.shifted(round_->stored.low * -1);
    const Box tiles{{box.low[kX] / size_[kX], box.low[kY] / size_[kY], box.low[kZ]},
                    {ceil_div(box.high[kX], size_[kX]), ceil_div(box.high[kY], size_[kY]), box.high[kZ]}};
    for_each_point(tiles, [&](const Point& at) {
      const Word place =
          has_room ? find_or_load(static_cast<int>(at[kX]), static_cast<int>(at[kY]), static_cast<int>(at[kZ])) : 0;
      has_room = place != 0;
      if (!has_room || tile(place).is_linked != 0) return;
      has_room = link(place);
      list_.push_back(place);
    });
  }
  return has_room;
}

bool MicrotileStepper::list_stirred() {
  const Word step = ++steps_;
  next_list_.resize(std::max(next_list_.size(), kAround * list_.size() + 1));
  Word* end = next_list_.data();
  Tile* const first = first_;
  for (std::size_t i = 0; i < list_.size(); ++i) {
    const Tile& stirring = first[list_[i]];
    for (Word bits = stirred_[i]; bits != 0; bits &= bits - 1) {
      *end = stirring.around[std::countr_zero(bits)];
      end += std::exchange(first[*end].step, step) != step ? 1 : 0;
    }
  }
  list_.assign(next_list_.data(), end);
  return std::ranges::all_of(list_, [&](Word place) { return first[place].is_linked != 0 || link(place); });
}

std::vector<Box> MicrotileStepper::changing_boxes() const {
  std::vector<Box> boxes;
  for (Index i = 0; i < std::ssize(list_); ++i) {
    if (stirred_[i] == 0) continue;
    Word columns = 0;
    Word rows = 0;
    for (Index row = 0; row < size_[kY]; ++row) {
      columns |= changes_[i * size_[kY] + row];
      rows |= static_cast<Word>(changes_[i * size_[kY] + row] != 0) << row;
    }
    const Box within{{Index{std::countr_zero(columns)} * words_, std::countr_zero(rows), 0},
                     {Index{std::bit_width(columns)} * words_, std::bit_width(rows), 1}};
    const Box box = within.shifted(box_of(tile(list_[i])).low).intersection(round_->owned);
    if (!box.empty()) boxes.push_back(box);
  }
  return boxes;
}

void MicrotileStepper::write_back() const {
  for (const Word place : linked_) {
    const Box whole = box_of(tile(place));
    const Box box = whole.intersection(round_->owned);
    if (box.empty()) continue;
    const kernel::View cells = round_->cells.slice(box.low[kZ]);
    for (int vector = 0; vector < planes_ * words_; ++vector) {
      const Index word = whole.low[kX] / kWordBits + vector % words_;
      const Word mask = cells.bits_within(rectangle_of(box), word);
      const Word* from = cells_of(place, 0) + vector * size_[kY] + (box.low[kY] - whole.low[kY]);
      Word* to = cells.address(vector / words_, box.low[kY], word);
      for (Index row = 0; row < box.extent(kY); ++row, to += cells.row_words) *to ^= (*to ^ from[row]) & mask;
    }
  }
}

MicrotileStepper::Result MicrotileStepper::advance(const Round& round) {
  round_ = &round;
  first_ = reinterpret_cast<Tile*>(round.memory.data());
  const Index loaded_before = round.restless ? 0 : loaded_;
  Result result{.is_done = round.restless ? list_restless(*round.restless) : list_stirred()};
  // The first generation is worked out as they are loaded.
  for (Index generation = round.restless ? 1 : 0; generation < round.generations && result.is_done; ++generation) {
    const bool is_last = generation + 1 == round.generations;
    stirred_.resize(list_.size());
    if (is_last) changes_.resize(list_.size() * size_[kY]);
    const kernel::MicrotileStep step{first_,
                                     list_.data(),
                                     std::ssize(list_),
                                     static_cast<int>(generation % 2),
                                     stirred_.data(),
                                     is_last ? changes_.data() : nullptr};
    step_(&step);
    result.cell_updates += std::ssize(list_) * size_[kX] * size_[kY];
    result.is_done = is_last || list_stirred();
  }
  result.used_bytes = std::min(used_lines_ * kLineBytes, std::ssize(round.memory));
  if (!result.is_done) return result;
  result.cell_updates += (loaded_ - loaded_before) * size_[kX] * size_[kY];
  result.changing = changing_boxes();
  write_back();
  return result;
}

}  // namespace halocell::kernels
