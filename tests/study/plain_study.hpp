// Holds the program against a grid that is stepped in the plainest way, on one block or several.
#pragma once

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/support/cell_array.hpp"
#include "tests/support/npy_bytes.hpp"
#include "tests/system/program.hpp"

namespace halocell::test {

/// It shares no code with the program's boundaries.
struct PlainGrid {
  using Update = std::function<double(const PlainGrid& grid, const Point& cell)>;

  std::vector<Index> sides;
  /// For each axis, as --boundary spells it.
  std::vector<std::string> edges;
  std::vector<double> cells = {};

  static PlainGrid random(const std::vector<Index>& sides, const std::string& edges, int values, std::uint64_t seed) {
    PlainGrid grid{sides, split(edges, ",")};
    grid.edges.resize(sides.size(), grid.edges.front());
    Dice dice(seed);
    grid.cells.resize(grid.box().cells());
    for (double& cell : grid.cells) cell = real(dice.between(0, values - 1));
    return grid;
  }

  Box box() const {
    Point size{1, 1, 1};
    std::ranges::copy(sides, size.begin());
    return Box::of_size(size);
  }

  double at(Point cell, Index dx = 0, Index dy = 0, Index dz = 0) const {
    cell = cell + Point{dx, dy, dz};
    std::optional<double> fixed;
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      for (Index& place = cell[axis]; place < 0 || place >= sides[axis];) {
        if (edges[axis] == "dead") return 0;
        if (edges[axis] == "torus") {
          place += place < 0 ? sides[axis] : -sides[axis];
        } else if (edges[axis] == "reflect") {
          place = place < 0 ? -1 - place : 2 * sides[axis] - 1 - place;
        } else {
          fixed = fixed.value_or(std::stod(edges[axis].substr(6)));
          place = 0;
        }
      }
    }
    return fixed.value_or(cells[box().index_of(cell)]);
  }

  void step(const Update& update) {
    std::vector<double> next;
    for_each_point(box(), [&](const Point& cell) { next.push_back(update(*this, cell)); });
    cells = next;
  }

  std::string npy() const {
    return npy_bytes("'<f8'", fmt::format("{},", fmt::join(sides.rbegin(), sides.rend(), ",")), cells);
  }
};

/// Instantiate it with the prefix Cpu for "cpu", and with Gpu for "cuda".
class PlainStudy : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda") SKIP_WITHOUT_GPU();
  }

  /// On ranks of a CPU, or slices of a GPU.
  nlohmann::json run(const std::string& arguments, int blocks = 1) const {
    const bool is_gpu = GetParam() == "cuda";
    return halocell(fmt::format("run --json --backend {} {} {}", GetParam(),
                                is_gpu ? fmt::format("--slices {}", blocks) : "--threads 1", arguments),
                    {.ranks = is_gpu || blocks == 1 ? 0 : blocks})
        .json();
  }

  template <class Value = std::uint8_t>
  std::vector<double> cells_in(const std::string& name) const {
    const std::vector<Value> values = npy_items<Value>(read(name));
    return {values.begin(), values.end()};
  }
};

}  // namespace halocell::test

#define ON_CPU_AND_GPU(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(Cpu, suite, ::testing::Values("cpu")); \
  INSTANTIATE_TEST_SUITE_P(Gpu, suite, ::testing::Values("cuda"))
