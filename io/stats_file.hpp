// The CSV file of statistics: a row for each generation that is measured.
#pragma once

#include <fmt/core.h>

#include "base/atomic_file.hpp"
#include "plan/box.hpp"

namespace halocell {

class StatsFile {
 public:
  StatsFile(std::filesystem::path path, Index cells) : file_(std::move(path)), cells_(cells) {
    file_.write("generation,population,density\n");
  }

  void add(Index generation, Index population) {
    const double density = static_cast<double>(population) / static_cast<double>(cells_);
    file_.write(fmt::format("{},{},{:.9g}\n", generation, population, density));
  }

  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
  Index cells_;
};

}  // namespace halocell
