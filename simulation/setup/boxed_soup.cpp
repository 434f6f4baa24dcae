#include "simulation/setup/boxed_soup.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "compiler/ir/chance.hpp"
#include "kernels/utility/task_runner.hpp"

namespace halocell::simulation {
namespace {

/// A motion of the box is a set of these. The axes are swapped first.
enum Motion : unsigned { kMirrorX = 1, kMirrorY = 2, kSwapAxes = 4, kHalfTurn = kMirrorX | kMirrorY };

struct Symmetry {
  std::string_view name;
  std::vector<unsigned> motions;
};

/// By the names that soup searches use.
const std::vector<Symmetry>& symmetries() {
  static const std::vector<Symmetry> all{
      {"C1", {0}},
      {"C2", {0, kHalfTurn}},
      {"C4", {0, kHalfTurn, kSwapAxes | kMirrorX, kSwapAxes | kMirrorY}},
      {"D2_+", {0, kMirrorX}},
      {"D2_x", {0, kSwapAxes}},
      {"D4_+", {0, kMirrorX, kMirrorY, kHalfTurn}},
      {"D4_x", {0, kHalfTurn, kSwapAxes, kSwapAxes | kHalfTurn}},
      {"D8",
       {0, kMirrorX, kMirrorY, kHalfTurn, kSwapAxes, kSwapAxes | kMirrorX, kSwapAxes | kMirrorY,
        kSwapAxes | kHalfTurn}},
  };
  return all;
}

const Symmetry& symmetry_named(const std::string& text) {
  const std::string name = lower_case(trimmed(text));
  for (const Symmetry& symmetry : symmetries()) {
    if (lower_case(symmetry.name) == name) return symmetry;
  }
  const bool names_a_centre = name.find('_') != std::string::npos && name.find_last_of("124") == name.size() - 1;
  throw InputError("the symmetry must be {}, not {}{}", symmetry_names(), in_quotes(text),
                   names_a_centre ? ". The box's sides settle where its centre lies: on a cell if they are odd" : "");
}

Point moved_within(const Point& size, unsigned motion, Point cell) {
  if ((motion & kSwapAxes) != 0) std::swap(cell[kX], cell[kY]);
  if ((motion & kMirrorX) != 0) cell[kX] = size[kX] - 1 - cell[kX];
  if ((motion & kMirrorY) != 0) cell[kY] = size[kY] - 1 - cell[kY];
  return cell;
}

Box moved_within(const Point& size, unsigned motion, const Box& part) {
  const auto image = [&](const Point& cell) {
    return Box::of_size({1, 1, 1}).shifted(moved_within(size, motion, cell));
  };
  return image(part.low).hull(image(part.high - Point{1, 1, 1}));
}

}  // namespace

std::string symmetry_names() {
  std::vector<std::string_view> names(symmetries().size());
  std::ranges::transform(symmetries(), names.begin(), &Symmetry::name);
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

SoupBox parse_soup_box(const Sourced& size, const std::optional<Sourced>& symmetry, int dimensions) {
  SoupBox box{size.parse([&](const std::string& text) { return parse_extents(text, dimensions, "the soup's box"); })};
  if (kMaxCells / box.size[kX] / box.size[kY] < box.size[kZ])
    throw InputError("a soup's box of {} is past the limit of 2^54 cells", format_extents(box.size, dimensions));
  if (!symmetry) return box;
  const Symmetry named = symmetry->parse([](const std::string& text) { return symmetry_named(text); });
  box.symmetry = named.name;
  if (box.size[kX] != box.size[kY] && std::ranges::max(named.motions) >= kSwapAxes) {
    throw InputError("the symmetry {} needs a square box, not one of {}", box.symmetry,
                     format_extents(box.size, dimensions));
  }
  return box;
}

std::string format_soup_box(const SoupBox& box, int dimensions) {
  return fmt::format("{} with symmetry {}", format_extents(box.size, dimensions), box.symmetry);
}

BoxedSoup::BoxedSoup(const Soup& soup)
    : soup_(soup),
      header_{.frame = Box::of_size(soup.box->size),
              .frame_is_exact = true,
              .position = io::golly_origin(soup.box->size) * -1},
      motions_(symmetry_named(soup.box->symmetry).motions) {}

void BoxedSoup::read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const {
  for_each_band(wanted.shifted(offset * -1).intersection(header_.frame), [&](const Box& band) {
    if (motions_.size() == 1) return sink(drawn(rule, band).shifted(offset));
    // The images of a square are as cheap to draw as itself, which those of a row are not.
    constexpr Point kSquare{512, 512, 1};
    Tile tile(band, rule.planes());
    for_each_piece(band, kSquare, [&](const Box& piece) { tile.add(made_symmetric(rule, piece)); });
    sink(tile.shifted(offset));
  });
}

Tile BoxedSoup::drawn(const Rule& rule, const Box& part) const {
  constexpr Index kDrawCells = Index{4} * kWordBits;
  Tile tile(part, rule.planes());
  const Index first = tile.patch().box().low[kX];
  for (int plane = 0; plane < rule.soup_planes(); ++plane) {
    const kernel::SoupTask task{{}, {}, soup_.of_plane(plane).seed, threshold_of(soup_.density)};
    Word* word = &tile.words()[plane * tile.patch().plane_words()];
    for_each_row(part, [&](Index y, Index z) {
      kernel::Quad cells{};
      for (Index x = first; x < part.high[kX]; x += kWordBits, ++word) {
        if (x == first || x % kDrawCells == 0) cells = task.draw(z, y, x / kDrawCells);
        *word = cells.word[x % kDrawCells / kWordBits];
        if (x < part.low[kX]) *word &= ~Word{0} << (part.low[kX] - x);
        if (x + kWordBits > part.high[kX]) *word &= ~Word{0} >> (x + kWordBits - part.high[kX]);
      }
    });
  }
  return tile;
}

Tile BoxedSoup::made_symmetric(const Rule& rule, const Box& part) const {
  const Point size = header_.frame.size();
  // The draws of the part's image under each motion, once one of them is needed.
  std::vector<std::optional<Tile>> images(motions_.size());
  const auto state_at = [&](const Point& cell) {
    std::size_t best = 0;
    Point first = cell;
    for (std::size_t i = 1; i < motions_.size(); ++i) {
      const Point image = moved_within(size, motions_[i], cell);
      if (std::tie(image[kY], image[kX]) < std::tie(first[kY], first[kX])) std::tie(best, first) = std::tie(i, image);
    }
    std::optional<Tile>& draws = images[best];
    if (!draws) draws = drawn(rule, moved_within(size, motions_[best], part));
    return draws->at(first[kX], first[kY], first[kZ]);
  };
  Tile tile(part, rule.planes());
  std::vector<State> row(part.extent(kX));
  for_each_row(part, [&](Index y, Index z) {
    for (Index x = part.low[kX]; x < part.high[kX]; ++x) row[x - part.low[kX]] = state_at({x, y, z});
    tile.write_row(y, z, row);
  });
  return tile;
}

}  // namespace halocell::simulation
