// The CSV file of statistics: a row for each generation that is measured.
#pragma once

#include "base/atomic_file.hpp"
#include "base/descriptor.hpp"
#include "base/stopwatch.hpp"
#include "io/file_mark.hpp"
#include "plan/box.hpp"

namespace halocell {

/// Every failure is an InputError that names the path.
class StatsFile {
 public:
  /// A file that appears whole, at commit().
  StatsFile(std::filesystem::path path, Index cells);
  /// An ordinary file that grows in place, to outlive a killed run. All after its first `kept` bytes is dropped.
  StatsFile(std::filesystem::path path, Index cells, const FileMark& kept);

  /// Rows that a file growing in place does not take, as on a full disk, wait in memory for the next try.
  void add(Index generation, Index population);
  /// Puts all rows so far on the disk, and gives their mark. A file that appears whole has none.
  FileMark sync();
  void commit();

 private:
  bool flush();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  Index cells_;
  std::optional<AtomicFile> whole_;
  Descriptor growing_;
  FileMark written_;
  std::string waiting_;
  Stopwatch since_flush_;
};

}  // namespace halocell
