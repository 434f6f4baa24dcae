#include <bit>
#include <limits>
#include <unordered_map>

#include "base/atomic_file.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "io/patterns/golly_view.hpp"
#include "io/patterns/macrocell.hpp"
#include "io/patterns/own_comments.hpp"
#include "io/patterns/quadtree.hpp"
#include "rules/golly/rule_file.hpp"

namespace halocell::io {
namespace {

/// Gives each distinct node a line and a number. Empty ones are number 0, and have no line.
class NodeLines {
 public:
  explicit NodeLines(AtomicFile& file) : file_(file) {}

  Quadtree::Number node(int level, const Quadtree::Quarters& quarters) {
    return number_of({quarters, level}, [&] {
      return fmt::format("{} {} {} {} {}\n", level, quarters[0], quarters[1], quarters[2], quarters[3]);
    });
  }

  /// Cell (x, y) is bit 8 y + x.
  Quadtree::Number bitmap(std::uint64_t bits) {
    return number_of({{static_cast<Quadtree::Number>(bits), static_cast<Quadtree::Number>(bits >> 32), 0, 0}, 0}, [&] {
      std::string line;
      for (std::uint64_t rows = bits; rows != 0; rows >>= Quadtree::kBitmapSide, line += '$') {
        for (unsigned row = static_cast<std::uint8_t>(rows); row != 0; row >>= 1) line += (row & 1) != 0 ? '*' : '.';
      }
      return line + '\n';
    });
  }

 private:
  /// A node's quarters and level. A bitmap has its two halves there, and level 0.
  using Key = std::pair<Quadtree::Quarters, int>;

  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      auto hash = static_cast<std::uint64_t>(key.second);
      for (const Quadtree::Number quarter : key.first) hash = std::rotl((hash + quarter) * 0x9E3779B97F4A7C15, 29);
      return hash;
    }
  };

  /// About 240 MB. Nodes that are forgotten are written again, which only makes the file longer.
  static constexpr std::size_t kMaxRemembered = std::size_t{1} << 22;

  template <class Line>
  Quadtree::Number number_of(const Key& key, const Line& line) {
    if (key.first == Quadtree::Quarters{}) return 0;
    if (numbers_.size() == kMaxRemembered) numbers_.clear();
    const auto [found, is_new] = numbers_.try_emplace(key, count_ + 1);
    if (!is_new) return found->second;
    if (++count_ == std::numeric_limits<Quadtree::Number>::max())
      throw InputError("a macrocell file cannot hold 2^32 nodes: write the pattern to .rle");
    file_.write(line());
    return count_;
  }

  AtomicFile& file_;
  std::unordered_map<Key, Quadtree::Number, KeyHash> numbers_;
  Quadtree::Number count_ = 0;
};

/// Goes down the tree, and holds the cells of one square of it at a time. Coordinates start at the root's corner.
class TreeWalk {
 public:
  /// `cells` is the part of the root that `source` is asked for.
  TreeWalk(NodeLines& lines, TileSource source, const Box& cells, bool has_bitmaps)
      : lines_(lines), source_(std::move(source)), cells_(cells), has_bitmaps_(has_bitmaps) {}

  Quadtree::Number write(int level, Index x, Index y) {
    const Box part = square(level, x, y).intersection(cells_);
    if (part.empty()) return 0;
    if (level > kTileLevel) return split(level, x, y, [&](auto... quarter) { return write(quarter...); });
    const Tile tile = source_(part);
    ProgressListener::note_progress();
    return write_within(tile, tile.live_box(), level, x, y);
  }

 private:
  static constexpr int kTileLevel = 11;
  static_assert(Index{1} << 2 * kTileLevel <= kTileCells);

  /// Of each plane, the bits of 8x8 cells.
  using Bitmaps = std::array<std::uint64_t, std::numeric_limits<State>::digits>;

  static Box square(int level, Index x, Index y) { return Box::rectangle(x, y, Index{1} << level, Index{1} << level); }

  /// A row of them lies within one of the tile's words.
  static Bitmaps bitmaps_at(const Tile& tile, Index x, Index y) {
    const Patch& patch = tile.patch();
    const Box rows = square(Quadtree::kBitmapLevel, x, y).intersection(tile.box());
    Bitmaps planes{};
    for (int plane = 0; plane < std::min<int>(patch.format().planes, planes.size()); ++plane) {
      for (Index row = rows.low[kY]; row < rows.high[kY]; ++row) {
        const Word word = tile.words()[plane * patch.plane_words() + patch.box().index_of({x, row, 0}) / kWordBits];
        planes[plane] |= std::uint64_t{static_cast<std::uint8_t>(word >> x % kWordBits)}
                         << Quadtree::kBitmapSide * (row - y);
      }
    }
    return planes;
  }

  template <class WriteQuarter>
  Quadtree::Number split(int level, Index x, Index y, const WriteQuarter& write_quarter) {
    const Index half = Index{1} << (level - 1);
    Quadtree::Quarters quarters{};
    for (int i = 0; i < 4; ++i) quarters[i] = write_quarter(level - 1, x + i % 2 * half, y + i / 2 * half);
    return lines_.node(level, quarters);
  }

  Quadtree::Number write_within(const Tile& tile, const Box& live, int level, Index x, Index y) {
    if (square(level, x, y).intersection(live).empty()) return 0;
    if (level > Quadtree::kBitmapLevel)
      return split(level, x, y, [&](auto... quarter) { return write_within(tile, live, quarter...); });
    const Bitmaps planes = bitmaps_at(tile, x, y);
    if (planes == Bitmaps{}) return 0;
    return has_bitmaps_ ? lines_.bitmap(planes.front()) : write_states(planes, level, 0, 0);
  }

  /// At level 0, the cell's state.
  Quadtree::Number write_states(const Bitmaps& planes, int level, Index x, Index y) {
    if (level > 0) return split(level, x, y, [&](auto... quarter) { return write_states(planes, quarter...); });
    Quadtree::Number state = 0;
    for (std::size_t plane = 0; plane < planes.size(); ++plane)
      state |= static_cast<Quadtree::Number>(planes[plane] >> (Quadtree::kBitmapSide * y + x) & 1) << plane;
    return state;
  }

  NodeLines& lines_;
  TileSource source_;
  Box cells_;
  bool has_bitmaps_;
};

std::string macrocell_header(const Problem& problem, Index generation, const Box& cells) {
  const std::optional<std::string> suffix = grid_suffix_of(problem);
  std::string text = fmt::format("[M2] (halocell)\n#R {}{}\n", problem.rule->name(), suffix.value_or(""));
  if (generation > 0) text += fmt::format("#G {}\n", generation);
  if (!suffix) text += grid_comment(problem, 2);
  if (needs_provenance(*problem.rule)) text += provenance_line(provenance_of(problem, generation, cells));
  if (const std::string table = rule_to_embed(problem); !table.empty())
    text += fmt::format("{}{}\n", kTableComment, replaced(table, "\n", fmt::format("\n{}", kTableComment)));
  return text;
}

}  // namespace

void write_macrocell(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
                     const TileSource& source) {
  const TileSource shown = as_golly_shows(path, problem, generation, source);
  const Box cells = window.intersection(problem.grid());
  int level = Quadtree::kBitmapLevel + 1;
  while (!macrocell_root(level).contains(cells.shifted(golly_corner(problem)))) {
    if (++level > kHighestMacrocellLevel)
      throw InputError("{} cannot hold cells that lie over 2^59 from the origin: write them to .rle", path.string());
  }
  const Point offset = golly_corner(problem) - macrocell_root(level).low;
  // Golly runs rule files in an algorithm that reads only leaves of states, however few those are.
  const bool has_bitmaps =
      golly_states(problem) == 2 && dynamic_cast<const rules::FileRule*>(problem.rule.get()) == nullptr;

  AtomicFile file(path);
  file.write(macrocell_header(problem, generation, cells));
  NodeLines lines(file);
  const TileSource in_root = [&](const Box& part) { return shown(part.shifted(offset * -1)).shifted(offset); };
  TreeWalk(lines, in_root, cells.shifted(offset), has_bitmaps).write(level, 0, 0);
  file.commit();
}

}  // namespace halocell::io
