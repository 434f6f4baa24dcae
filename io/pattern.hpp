// A file of cells, read as a stream so that memory does not grow with it.
#pragma once

#include <filesystem>
#include <memory>

#include "base/georeference.hpp"
#include "compiler/ir/field.hpp"
#include "io/patterns/golly_grid.hpp"
#include "io/provenance.hpp"
#include "plan/tile.hpp"

namespace halocell::io {

/// No coordinate in a file lies farther from 0, so that sums of a few cannot overflow.
inline constexpr Index kFarthest = Index{1} << 60;

inline constexpr std::string_view kPatternTooLarge = "the pattern is past the limit of 2^36 cells a side";
inline constexpr std::string_view kNoPattern = "there is no pattern here";

/// What a file says besides its cells. Boxes are in the file's own coordinates.
struct PatternHeader {
  /// With its suffix, if it has one.
  std::optional<Sourced> rule;
  /// Describes the file's rule instead, if it is in a notation that halocell does not read.
  std::optional<std::string> foreign_rule;
  /// A grid that is given in another way than by a suffix.
  std::optional<Grid> grid;
  /// The box that the file declares. It may be empty, or wrong.
  Box frame;
  /// The frame holds all the cells for certain, as an array's does.
  bool frame_is_exact = false;
  /// Where the file's (0, 0) lies, in Golly's coordinates.
  std::optional<Point> position;
  Index generation = 0;
  /// The axes that the file has.
  int dimensions = 2;
  /// Those of a rule's fields that it has values for. Its tiles are then of all the rule's words, and not of states.
  FieldSet given_fields = 0;
  /// Around an exact frame.
  State background = 0;
  /// Of a plane whose edges are given in another way than by a suffix.
  std::optional<Rim> rim;
  std::optional<Provenance> provenance;
  /// Of the frame.
  std::optional<Georeference> georeference;
  /// The file only carries an array from a caller's memory.
  bool is_from_memory = false;
  /// Of such an array. They follow each other along z. 0 for the cells of one run.
  Index replicas = 0;
};

/// All errors are InputErrors that name the file, and the line or cell where there is one.
class Pattern {
 public:
  virtual ~Pattern() = default;

  virtual const PatternHeader& header() const = 0;
  /// Reads and checks the whole file, and gives the bounding box of its live cells. This one needs an exact frame.
  virtual Box live_box(const Rule& rule) const {
    if (header().given_fields != 0) return header().frame;
    Box live;
    read(rule, {}, header().frame, [&](const Tile& tile) { live = live.hull(tile.live_box()); });
    return live;
  }
  /// Moves the cells by `offset`, and gives those that then lie in `wanted`. No two tiles overlap, and those
  /// of only zeros may be left out.
  virtual void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const = 0;
};

/// An array, an image, a checkpoint or a pattern in one of the text formats, which the contents tell apart.
/// An array sheds axes of length 1 until it has those of the `rule`, and may give the values of its fields.
std::unique_ptr<Pattern> open_pattern(const std::filesystem::path& path, const Rule* rule = nullptr);

}  // namespace halocell::io
