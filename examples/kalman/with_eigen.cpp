#include "with_eigen.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

namespace {

template <int rows, int columns>
using Matrix =
    Eigen::Matrix<float, rows, columns, columns == 1 ? Eigen::ColMajor : Eigen::RowMajor>;

}  // namespace

void step_with_eigen(const EigenModel& model, int64_t count, const float* measurements,
                     float* states, float* covariances) {
  const Matrix<4, 4> F(model.F), Q(model.Q);
  const Matrix<2, 4> H(model.H);
  const Matrix<2, 2> R(model.R);
  for (int64_t i = 0; i < count; ++i) {
    const Matrix<4, 1> x = F * Matrix<4, 1>(states + 4 * i);
    const Matrix<4, 4> P = F * Matrix<4, 4>(covariances + 16 * i) * F.transpose() + Q;
    const Matrix<2, 2> S = H * P * H.transpose() + R;
    const Matrix<4, 2> K = P * H.transpose() * S.inverse();
    Matrix<4, 1>::Map(states + 4 * i) = x + K * (Matrix<2, 1>(measurements + 2 * i) - H * x);
    Matrix<4, 4>::Map(covariances + 16 * i) = P - K * (H * P);
  }
}
