#include <bit>

#include "base/atomic_file.hpp"
#include "io/patterns/golly_view.hpp"
#include "io/patterns/own_comments.hpp"
#include "io/patterns/rle.hpp"

namespace halocell::io {
namespace {

/// Joins equal runs, drops the dead cells at a row's end, and wraps lines.
class RunWriter {
 public:
  RunWriter(AtomicFile& file, int states) : file_(file), two_states_(states == 2) {}

  void add(State state, Index length) {
    if (state != state_) flush();
    state_ = state;
    length_ += length;
  }

  void end_row() {
    if (state_ != 0) flush();
    length_ = 0;
    ++row_ends_;
  }

  void end_slice() {
    row_ends_ = 0;
    ++slice_ends_;
  }

  void finish() {
    put(1, "!");
    file_.write(line_ + "\n");
  }

 private:
  std::string tag(State state) const {
    constexpr int kLetters = 24;
    if (two_states_) return state == 0 ? "b" : "o";
    if (state == 0) return ".";
    const char letter = static_cast<char>('A' + (state - 1) % kLetters);
    if (state <= kLetters) return {letter};
    return {static_cast<char>('p' + (state - 1) / kLetters - 1), letter};
  }

  void flush() {
    if (length_ == 0) return;
    if (slice_ends_ > 0) put(std::exchange(slice_ends_, 0), "/");
    if (row_ends_ > 0) put(std::exchange(row_ends_, 0), "$");
    put(std::exchange(length_, 0), tag(state_));
  }

  void put(Index count, std::string_view tag) {
    constexpr std::size_t kLineLength = 70;
    const std::string digits = count > 1 ? std::to_string(count) : "";
    if (line_.size() + digits.size() + tag.size() > kLineLength) {
      file_.write(line_ += '\n');
      line_.clear();
    }
    line_.append(digits).append(tag);
  }

  AtomicFile& file_;
  bool two_states_;
  State state_ = 0;
  Index length_ = 0;
  Index row_ends_ = 0;
  Index slice_ends_ = 0;
  std::string line_;
};

/// A cut then takes a whole row, which the header's height shows.
bool ends_in_one_run(const Box& live, const TileSource& source) {
  if (live.empty()) return true;
  if (live.extent(kX) > kTileCells) return false;
  const Tile row = source(Box::rectangle(live.low[kX], live.high[kY] - 1, live.extent(kX), 1));
  const Box last = row.live_box();
  return row.run_end(last.low[kX], last.low[kY]) == last.high[kX];
}

/// Only where the usual lines do not say all.
std::string provenance_comment(const Problem& problem, Index generation, const Box& live, Index population,
                               const TileSource& source) {
  if (!needs_provenance(*problem.rule) && problem.dimensions() < 3 && ends_in_one_run(live, source)) return "";
  Provenance provenance = provenance_of(problem, generation, live);
  provenance.population = population;
  return provenance_line(provenance);
}

std::string rle3_header_of(const Problem& problem, Index generation, const Box& live, const std::string& comment) {
  const Index side = std::ranges::max(problem.size);
  const bool cubic_torus =
      std::ranges::min(problem.size) == side && problem.wraps(kX) && problem.wraps(kY) && problem.wraps(kZ);
  const std::string grid =
      problem.plane ? "" : fmt::format(" size={} pos={},{},{}", side, live.low[kX], live.low[kY], live.low[kZ]);
  return fmt::format("3D version=1{} gen={}\n{}{}x={} y={} z={} rule={}\n", grid, generation,
                     cubic_torus || problem.plane ? "" : grid_comment(problem, kAxes), comment, live.extent(kX),
                     live.extent(kY), live.extent(kZ), problem.rule->name());
}

std::string rle_header_of(const Problem& problem, Index generation, const Box& live, const std::string& comment) {
  const std::optional<std::string> suffix = grid_suffix_of(problem);
  const Point position = live.empty() ? Point{} : golly_corner(problem) + live.low;
  return fmt::format("#CXRLE Pos={},{} Gen={}\n{}{}x = {}, y = {}, rule = {}{}\n", position[kX], position[kY],
                     generation, suffix ? "" : grid_comment(problem, 2), comment, live.extent(kX), live.extent(kY),
                     problem.rule->name(), suffix.value_or(""));
}

Index count_live(const Tile& tile) {
  const Patch& patch = tile.patch();
  Index count = 0;
  for (Index at = 0; at < patch.plane_words(); ++at) {
    Word live = 0;
    for (int plane = 0; plane < patch.format().planes; ++plane) live |= tile.words()[plane * patch.plane_words() + at];
    count += std::popcount(live);
  }
  return count;
}

}  // namespace

void write_rle(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
               const TileSource& source) {
  const TileSource shown = as_golly_shows(path, problem, generation, source);
  AtomicFile file(path);
  Box live;
  Index population = 0;
  for_each_band(window.intersection(problem.grid()), [&](const Box& band) {
    const Tile tile = shown(band);
    live = live.hull(tile.live_box());
    population += count_live(tile);
  });
  const std::string comment = provenance_comment(problem, generation, live, population, shown);
  file.write((problem.dimensions() == 3 ? rle3_header_of : rle_header_of)(problem, generation, live, comment));

  RunWriter runs(file, golly_states(problem));
  for_each_band(live, [&](const Box& band) {
    const Tile tile = shown(band);
    for_each_row(band, [&](Index y, Index z) {
      for (Index x = band.low[kX], end = 0; x < band.high[kX]; x = end) {
        end = tile.run_end(x, y, z);
        runs.add(tile.at(x, y, z), end - x);
      }
      if (band.high[kX] < live.high[kX]) return;
      runs.end_row();
      if (y + 1 == live.high[kY]) runs.end_slice();
    });
  });
  runs.finish();
  if (const std::string table = rule_to_embed(problem); !table.empty()) file.write("\n" + table);
  file.commit();
}

}  // namespace halocell::io
