#include "kernels/convolution/sweeps.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <map>

#include "base/box.hpp"

namespace halocell::kernels {
namespace {

/// The offsets of one dy, in the order of their products.
std::vector<Offset> terms_of(const Weights& weights) {
  std::vector<Offset> terms;
  for_each_offset({weights.reach().x, 0, weights.reach().z}, [&](const Offset& offset) {
    if (offset.x <= 0 || !weights.is_mirrored()) terms.push_back(offset);
  });
  return terms;
}

/// A weight for each term, and the values of dy that have just those.
using DistinctRows = std::map<std::vector<double>, std::vector<int>>;

DistinctRows distinct_rows(const Weights& weights) {
  const std::vector<Offset> terms = terms_of(weights);
  DistinctRows rows;
  for (int dy = -weights.reach().y; dy <= weights.reach().y; ++dy) {
    std::vector<double> row(terms.size());
    std::ranges::transform(terms, row.begin(), [&](const Offset& term) { return weights.at(term + Offset{0, dy}); });
    rows[row].push_back(dy);
  }
  return rows;
}

Index written_products(const Weights& weights) {
  Index products = 0;
  for (const auto& [row, dys] : distinct_rows(weights)) products += std::ssize(row) - std::ranges::count(row, 0.0);
  return products;
}

/// Each term goes into all the rows' sums before the next, so that they make independent chains.
std::string written_row(const Weights& weights, std::size_t index) {
  const std::vector<Offset> terms = terms_of(weights);
  const DistinctRows rows = distinct_rows(weights);
  std::string text = fmt::format(
      "HALOCELL_INLINE void weigh_row(Convolution<{0}>, const CellRow& row, Floats* sums) {{\n"
      "  using Sum = Convolution<{0}>;\n  const Sum::Stored* cells;\n  Floats term",
      index);
  for (std::size_t i = 0; i < rows.size(); ++i) text += fmt::format(", sum_{}{{}}", i);
  text += ";\n";
  for (std::size_t term = 0; term < terms.size(); ++term) {
    std::string products;
    for (int i = 0; const auto& [row, dys] : rows) {
      if (row[term] != 0) products += fmt::format("  sum_{0} = HALOCELL_FUSED({1:a}F, term, sum_{0});\n", i, row[term]);
      ++i;
    }
    const int dx = terms[term].x;
    if (dx == -weights.reach().x) text += fmt::format("  cells = row.first<Sum>({});\n", terms[term].z);
    if (products.empty()) continue;
    text += fmt::format("  term = HALOCELL_LOAD_AT({});\n", dx);
    if (dx < 0 && weights.is_mirrored()) text += fmt::format("  term += HALOCELL_LOAD_AT({});\n", -dx);
    text += products;
  }
  for (int i = 0; const auto& [row, dys] : rows) {
    for (const int dy : dys) text += fmt::format("  sums[{}] = sum_{};\n", dy + weights.reach().y, i);
    ++i;
  }
  return text + "}\n";
}

/// Cells with ranges are kept as bits. What reaches too far is left to at(), which says so.
bool can_sweep(const FieldRule& rule, std::size_t convolution, std::size_t phase) {
  const FieldProgram& program = rule.program();
  const FieldProgram::Convolution& declared = program.convolutions[convolution];
  const Offset& reach = rule.weights()[convolution].reach();
  return declared.serves(phase) && program.sum_type(declared).bytes == 4 && !is_ranged(program.fields) &&
         program.phases[phase].scheme.kind != Scheme::kMargolus &&
         std::max({reach.x, reach.y, reach.z}) <= program.phases[phase].radius;
}

}  // namespace

Sweeps::Sweeps(const FieldRule& rule) : phases(rule.program().phases.size()) {
  // Longer code takes long to compile, and outgrows the processors' caches.
  Index spare_products = 4500;
  const std::vector<Weights>& all = rule.weights();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const int rows = 2 * all[i].reach().y + 1;
    const double terms = real(std::ssize(terms_of(all[i])));
    const Index products = written_products(all[i]);
    const bool is_written = products <= spare_products;
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
      if (!can_sweep(rule, i, phase)) continue;
      if (is_written && (written_out >> i & 1) == 0) spare_products -= products;
      written_out |= is_written ? 1U << i : 0;
      written_lines += is_written ? real(products) + 2 * terms : 0;
      PhaseSweep& sweep = phases[phase];
      sweep.swept |= 1U << i;
      sweep.lag = std::max(sweep.lag, all[i].reach().y);
      sweep.open_rows += all[i].reach().y;
      sweep.row_sums = std::max(sweep.row_sums, is_written ? static_cast<int>(distinct_rows(all[i]).size()) : rows);
      sweep.operations += (is_written ? real(products) : terms * rows) + (all[i].is_mirrored() ? terms : 0) + rows;
      sweep.loads += terms * ((all[i].is_mirrored() ? 2 : 1) + (is_written ? 0 : rows / 4.0));
    }
  }
  for (PhaseSweep& sweep : phases) sweep.open_rows += std::popcount(sweep.swept) * sweep.lag;
}

std::string sweep_code(const FieldRule& rule, const Sweeps& sweeps) {
  std::string swept;
  std::string lags;
  std::string open_rows;
  for (const PhaseSweep& sweep : sweeps.phases) {
    swept += fmt::format("{}U, ", sweep.swept);
    lags += fmt::format("{}, ", sweep.lag);
    open_rows += fmt::format("{}, ", sweep.open_rows);
  }
  std::string text =
      fmt::format("constexpr u32 kSwept[] = {{{}}};\nconstexpr int kLags[] = {{{}}}, kOpenRows[] = {{{}}};\n", swept,
                  lags, open_rows);
  for (std::size_t i = 0; i < rule.weights().size(); ++i) {
    if ((sweeps.written_out >> i & 1) != 0) text += written_row(rule.weights()[i], i);
  }
  return text;
}

}  // namespace halocell::kernels
