// Finite elements straight from their definition, sharing nothing with the code under test.
#pragma once

#include <Eigen/Dense>

#include <vector>

namespace halocell::test {

/// A row for each corner, in Gmsh's order. The result has the load as its last column.
inline Eigen::MatrixXd naive_element(const Eigen::MatrixX3d& corners, const double* coefficients) {
  const Eigen::Index n = corners.rows();
  const Eigen::Matrix3d a = Eigen::Map<const Eigen::Matrix3d>(coefficients).transpose();
  const Eigen::Vector3d b(coefficients + 9);
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(n, n + 1);
  for (Eigen::Index q = 0; q < n; ++q) {
    Eigen::VectorXd phi(n);
    Eigen::MatrixX3d slopes(n, 3);
    if (n == 4) {
      phi.fill((5 - std::sqrt(5.0)) / 20);
      phi[q] = (5 + 3 * std::sqrt(5.0)) / 20;
      slopes << -1, -1, -1, 1, 0, 0, 0, 1, 0, 0, 0, 1;
    } else {
      Eigen::Vector3d l = Eigen::Vector3d::Constant(1.0 / 6);
      l[q / 2] = 2.0 / 3;
      const double up = (1 + (q % 2 == 0 ? 1 : -1) / std::sqrt(3.0)) / 2;
      const Eigen::Matrix<double, 3, 2> flat{{-1, -1}, {1, 0}, {0, 1}};
      phi << l * (1 - up), l * up;
      slopes << flat * (1 - up), -l / 2, flat * up, l / 2;
    }
    const Eigen::Matrix3d jacobian = corners.transpose() * slopes;
    const Eigen::MatrixX3d gradients = slopes * jacobian.inverse();
    const double volume = std::abs(jacobian.determinant()) / (n == 4 ? 24 : 6);
    for (Eigen::Index i = 0; i < n; ++i) {
      for (Eigen::Index j = 0; j < n; ++j) {
        const Eigen::Vector3d trial = gradients.row(j);
        result(i, j) +=
            volume * (gradients.row(i).dot(a * trial) + phi[i] * (b.dot(trial) + coefficients[12] * phi[j]));
      }
      result(i, n) += volume * coefficients[13] * phi[i];
    }
  }
  return result;
}

}  // namespace halocell::test
