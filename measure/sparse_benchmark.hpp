// The benchmark's mostly empty grids, which are run with skipping, as `halocell run` does by default.
#pragma once

#include "measure/benchmark.hpp"

namespace halocell::measure {

std::vector<std::string_view> sparse_row_names();

/// Nothing if its pattern is one of Golly's that is not found. Throws Failure if skipping changes a cell.
std::optional<SparseRow> measure_sparse_row(std::string_view name, const BenchmarkRequest& request, Index shrink,
                                            simulation::RunOptions options);

}  // namespace halocell::measure
