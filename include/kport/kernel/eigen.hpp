// kportcc reads this before each C++ source. Eigen solves a triangular system in blocks that suit a CPU's
// caches, which needs the heap. For matrices of a fixed size this puts plain substitution in its place, so
// that `inverse` and `solve` work.
#if !defined(KPORT_KERNEL_EIGEN_HPP) && defined(__cpp_concepts) &&                                           \
    __has_include(<Eigen/src/Core/SolveTriangular.h>)
#define KPORT_KERNEL_EIGEN_HPP

namespace Eigen::internal {

template <class Lhs, class Rhs, int Side, int Mode, int Unrolling, int RhsVectors>
struct triangular_solver_selector;

template <class Lhs, class Rhs, int Side, int Mode> struct kp_detail_substitution {
    // Eigen's OnTheLeft, Lower and UnitDiag.
    static constexpr bool is_left = Side == 1, goes_down = bool(Mode & 1) == is_left,
                          has_unit_diagonal = Mode & 4;

    static void run(const Lhs &lhs, Rhs &rhs) {
        const long size = lhs.rows(), count = is_left ? rhs.cols() : rhs.rows();
        auto at = [&](long step) { return goes_down ? step : size - 1 - step; };
        auto factor = [&](long i, long k) { return is_left ? lhs.coeff(i, k) : lhs.coeff(k, i); };
        auto unknown = [&](long i, long j) -> auto & {
            return is_left ? rhs.coeffRef(i, j) : rhs.coeffRef(j, i);
        };
        for (long i = 0; i < size; i++)
            for (long j = 0; j < count; j++) {
                auto rest = unknown(at(i), j);
                for (long k = 0; k < i; k++)
                    rest -= factor(at(i), at(k)) * unknown(at(k), j);
                unknown(at(i), j) = has_unit_diagonal ? rest : rest / factor(at(i), at(i));
            }
    }
};

// Eigen's own cases, for one vector and for many, where it does not unroll.
template <class Lhs, class Rhs, int Side, int Mode>
    requires(Rhs::MaxSizeAtCompileTime > 0)
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, 0, 1> : kp_detail_substitution<Lhs, Rhs, Side, Mode> {
};

template <class Lhs, class Rhs, int Side, int Mode>
    requires(Rhs::MaxSizeAtCompileTime > 0)
struct triangular_solver_selector<Lhs, Rhs, Side, Mode, 0, -1>
    : kp_detail_substitution<Lhs, Rhs, Side, Mode> {};

} // namespace Eigen::internal

#endif
