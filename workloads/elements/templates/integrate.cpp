// The three orders of the loops of integration. Only the loops that index what a thread holds are unrolled.
#include "workloads/elements/templates/integrand.hpp"

using namespace halocell::kernel;
using namespace halocell::kernel::fem;

inline constexpr int kRowValues = kCorners + 1;
inline constexpr int kMatrixValues = kCorners * kRowValues;
/// Those whose factors differ.
inline constexpr int kPoints = kIsAffine ? 1 : kCorners;

/// qss holds a matrix, and one point's factors.
HALOCELL_INLINE void by_points(const IntegrationTask& task, i64 first) {
  Integrand<1> integrand(task, first);
  Held<kMatrix, kMatrixValues> matrix;
  HALOCELL_EACH(k, kMatrixValues) matrix[k] = broadcast(0);
  if (kIsAffine) integrand.visit(0);
  HALOCELL_ROLLED
  for (int q = 0; q < kCorners; ++q) {
    if (!kIsAffine) integrand.visit(q);
    HALOCELL_EACH(i, kCorners) {
      const auto row = integrand.row(q, i, true);
      const int start = i * kRowValues;
      HALOCELL_EACH(j, kCorners) matrix[start + j] = integrand.add_entry(matrix[start + j], row, q, j, true);
      matrix[start + kCorners] = integrand.add_load(matrix[start + kCorners], q, i);
    }
  }
  matrix.store(task.matrices, first, kMatrixValues, 0);
}

/// sqs holds a row, and every point's factors.
HALOCELL_INLINE void by_rows(const IntegrationTask& task, i64 first) {
  Integrand<kPoints> integrand(task, first);
  HALOCELL_EACH(q, kPoints) integrand.visit(q);
  HALOCELL_ROLLED
  for (int i = 0; i < kCorners; ++i) {
    Held<kMatrix, kRowValues> sums;
    HALOCELL_EACH(j, kRowValues) sums[j] = broadcast(0);
    HALOCELL_EACH(q, kCorners) {
      const auto row = integrand.row(q, i, false);
      HALOCELL_EACH(j, kCorners) sums[j] = integrand.add_entry(sums[j], row, q, j, true);
      sums[kCorners] = integrand.add_load(sums[kCorners], q, i);
    }
    sums.store(task.matrices, first, kMatrixValues, i * kRowValues);
  }
}

/// ssq holds an entry, and every point's factors.
HALOCELL_INLINE void by_entries(const IntegrationTask& task, i64 first) {
  Integrand<kPoints> integrand(task, first);
  HALOCELL_EACH(q, kPoints) integrand.visit(q);
  HALOCELL_ROLLED
  for (int i = 0; i < kCorners; ++i) {
    Held<kMatrix, 1> sum;
    HALOCELL_ROLLED
    for (int j = 0; j < kCorners; ++j) {
      sum[0] = broadcast(0);
      HALOCELL_EACH(q, kCorners) sum[0] = integrand.add_entry(sum[0], integrand.row(q, i, false), q, j, false);
      sum.store(task.matrices, first, kMatrixValues, i * kRowValues + j);
    }
    sum[0] = broadcast(0);
    HALOCELL_EACH(q, kCorners) sum[0] = integrand.add_load(sum[0], q, i);
    sum.store(task.matrices, first, kMatrixValues, i * kRowValues + kCorners);
  }
}

HALOCELL_TEAM_ENTRY(integrate, IntegrationTask) {
  for (int done = 0; done < kTeamElements; done += kElementsAtOnce) {
    const i64 first = team * kTeamElements + done;
    if (first >= task.elements) return;
    if constexpr (HALOCELL_ORDER == kQss) by_points(task, first);
    if constexpr (HALOCELL_ORDER == kSqs) by_rows(task, first);
    if constexpr (HALOCELL_ORDER == kSsq) by_entries(task, first);
  }
}
