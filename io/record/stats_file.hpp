// The CSV file of statistics: a row for each generation that is measured, and each replica.
#pragma once

#include <span>
#include <variant>

#include "base/atomic_file.hpp"
#include "base/descriptor.hpp"
#include "base/stopwatch.hpp"
#include "compiler/ir/observable.hpp"
#include "io/record/file_mark.hpp"
#include "plan/problem.hpp"

namespace halocell::io {

/// The generation, the population and density, the count of each state, the rule's observables, any added columns, and
/// which replica. A rule of fields has no states, and a density only if it has no observables.
class StatsColumns {
 public:
  /// One of those that come before the replica's.
  struct Measured {
    std::string name;
    bool is_count = false;
  };
  using Number = std::variant<Index, double>;

  explicit StatsColumns(const Problem& problem, const std::vector<std::string>& added = {});

  const std::vector<Measured>& measured() const { return measured_; }
  std::vector<Number> numbers(Index generation, const Histogram& histogram, std::span<const double> added) const;

  /// Both end in a newline.
  const std::string& heading() const { return heading_; }
  std::string row(Index generation, Index replica, const Histogram& histogram,
                  std::span<const double> added = {}) const;

 private:
  std::vector<Observable> observables_;
  bool has_states_;
  std::vector<Measured> measured_{{"generation", true}, {"population", true}};
  std::string heading_;
  /// The last columns of each replica's rows.
  std::vector<std::string> labels_;
};

/// Every failure is an InputError that names the path.
class StatsFile {
 public:
  /// A file that appears whole, at commit().
  StatsFile(std::filesystem::path path, std::string_view heading);
  /// An ordinary file that grows in place, to outlive a killed run. All after its first `kept` bytes is dropped.
  StatsFile(std::filesystem::path path, std::string_view heading, const FileMark& kept);

  /// Rows that a file growing in place does not take, as on a full disk, wait in memory for the next try.
  void add(std::string_view row);
  /// Puts all rows so far on the disk, and gives their mark. A file that appears whole has none.
  FileMark sync();
  void commit();

 private:
  bool flush();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::optional<AtomicFile> whole_;
  Descriptor growing_;
  FileMark written_;
  std::string waiting_;
  Stopwatch since_flush_;
};

}  // namespace halocell::io
