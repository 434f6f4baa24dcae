// An open .npy file: what its header says, and its items' bytes a line at a time.
#pragma once

#include <functional>

#include "base/descriptor.hpp"
#include "io/pattern.hpp"

namespace halocell::io {

/// Every failure is an InputError that names the file.
class NpyFile {
 public:
  /// A part of each item. A plain array has one, with no name.
  struct Column {
    Field field;
    bool swapped = false;
    Index offset_bytes = 0;
  };

  /// How items lie over a grid.
  struct Sheet {
    Point size{1, 1, 1};
    int dimensions = 0;
    Index offset_bytes = 0;
    Index item_bytes = 0;
  };

  explicit NpyFile(std::filesystem::path path);

  const std::vector<Column>& columns() const { return columns_; }
  bool is_structured() const { return !columns_.front().field.name.empty(); }
  const std::vector<Index>& shape() const { return shape_; }
  bool by_columns() const { return by_columns_; }

  const std::optional<Provenance>& provenance() const { return provenance_; }
  /// Drops axes of length 1, the outermost first, until it has no more than `axes`. The last `kept` stay.
  void squeeze(std::size_t axes, std::size_t kept = 0);
  /// Whether the first of a plain array's elements that is not 1 is -1.
  bool holds_spins() const;
  /// So many `axes` of the shape, from the `first` on, as a grid. It checks that the file holds the whole shape.
  Sheet sheet(std::size_t axes, std::size_t first = 0) const;
  PatternHeader header_of(const Sheet& sheet) const;

  /// Cuts a box into those of tiles, so that each read is long.
  void for_each_tile(const Box& box, const CellFormat& format, const std::function<void(const Box&)>& visit) const;
  /// The axis of the grid along which the file's items follow each other.
  int line_axis(const Sheet& sheet) const { return by_columns_ ? sheet.dimensions - 1 : kX; }
  /// Gives the first cell and the bytes of each line of a box.
  void for_each_line(const Sheet& sheet, const Box& cells, const std::function<void(Point, const char*)>& visit) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string read_bytes(Index offset, Index count) const;
  std::string read_dictionary();
  void take_replica_axis();
  std::string entry(const std::string& dictionary, const char* pattern) const;
  void add_column(const std::string& name, const std::string& type, int length);
  void read_columns(const std::string& list);

  std::filesystem::path path_;
  Descriptor file_;
  std::vector<Column> columns_;
  std::vector<Index> shape_;
  std::string shape_text_;
  std::optional<Provenance> provenance_;
  bool by_columns_ = false;
  bool is_from_memory_ = false;
  /// Their axis is not in the shape.
  Index replicas_ = 0;
  Index data_offset_ = 0;
  Index item_bytes_ = 0;
};

/// A value of the column's type. A long double holds any of them exactly.
long double value_at(const char* bytes, const NpyFile::Column& column);

/// "[2, 3]".
std::string element_name(const Point& cell, int dimensions);

}  // namespace halocell::io
