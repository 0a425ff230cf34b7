// Parts of Eigen beyond the example's. Each result is 1 if it is right.
#include <Eigen/Dense>
#include <kport/kernel.hpp>

template <int N> static Eigen::Matrix<double, N, N> positive_definite(int seed) {
    Eigen::Matrix<double, N, N> a;
    for (int i = 0; i < N * N; i++)
        a(i) = (seed + 7 * i * i) % 11 - 5;
    return a * a.transpose() + Eigen::Matrix<double, N, N>::Identity();
}

KP_KERNEL void solvers(kp_acc, int *x) {
    const auto a = positive_definite<5>(x[9]);
    const Eigen::Matrix<double, 5, 1> b = Eigen::Matrix<double, 5, 1>::LinSpaced(1, 5);
    x[0] = (a * a.llt().solve(b)).isApprox(b, 1e-10);
    x[1] = (a * a.inverse()).isIdentity(1e-10);
    x[3] = (a.triangularView<Eigen::Upper>().solve<Eigen::OnTheRight>(a) *
            a.triangularView<Eigen::Upper>().toDenseMatrix())
               .isApprox(a, 1e-10);
    const auto small = positive_definite<3>(x[9]);
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    x[2] = std::abs(solver.computeDirect(small).eigenvalues().prod() / small.determinant() - 1) < 1e-10;
}

KP_KERNEL void decompositions(kp_acc, int *x) {
    const auto a = positive_definite<3>(x[9]);
    const Eigen::Vector3d b(1, 2, 3);
    x[0] = (a * a.ldlt().solve(b)).isApprox(b, 1e-10);
    x[1] = (a * a.colPivHouseholderQr().solve(b)).isApprox(b, 1e-10);
    x[2] =
        std::abs(Eigen::JacobiSVD<Eigen::Matrix3d>(a).singularValues().prod() / a.determinant() - 1) < 1e-10;
}

KP_KERNEL void geometry(kp_acc, int *x) {
    const Eigen::Vector3f up = Eigen::Vector3f::UnitZ() * float(x[9] + 1);
    const Eigen::Quaternionf turn(Eigen::AngleAxisf(float(M_PI_2), up));
    x[0] = (turn * Eigen::Vector3f::UnitX()).isApprox(up.cross(Eigen::Vector3f::UnitX()), 1e-5F);
    x[1] = std::abs(Eigen::Array4f::Constant(float(x[9] + 2)).log().exp().sum() - 8) < 1e-5F;
}

KP_KERNEL void past_the_end(kp_acc, int *x) {
    const Eigen::Vector3i v(1, 2, 3);
    x[0] = v(x[9] + 3);
}
