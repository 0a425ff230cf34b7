// kportcc reads this before each C++ source. Eigen solves a triangular system in blocks that suit a CPU's
// caches, which needs the heap. For matrices of a fixed size this puts plain substitution in its place, so
// that `inverse` and `solve` work. A source with a macro named as one of Eigen's words has no use for it.
#if !defined(KPORT_KERNEL_EIGEN_HPP) && defined(__cpp_concepts) && !defined(Eigen) && !defined(internal) &&  \
    !defined(triangular_solver_selector) && !defined(MaxSizeAtCompileTime) && !defined(run) &&               \
    !defined(rows) && !defined(cols) && !defined(coeff) && !defined(coeffRef) &&                             \
    __has_include(<Eigen/src/Core/SolveTriangular.h>)
#define KPORT_KERNEL_EIGEN_HPP

namespace Eigen::internal {

template <class __Lhs, class __Rhs, int __Side, int __Mode, int __Unrolling, int __RhsVectors>
struct triangular_solver_selector;

template <class __Lhs, class __Rhs, int __Side, int __Mode> struct kp_detail_substitution {
    // Eigen's OnTheLeft, Lower and UnitDiag.
    static constexpr bool __is_left = __Side == 1, __goes_down = bool(__Mode & 1) == __is_left,
                          __has_unit_diagonal = __Mode & 4;

    static void run(const __Lhs &__lhs, __Rhs &__rhs) {
        const long __size = __lhs.rows(), __count = __is_left ? __rhs.cols() : __rhs.rows();
        auto __at = [&](long __step) { return __goes_down ? __step : __size - 1 - __step; };
        auto __factor = [&](long __i, long __k) {
            return __is_left ? __lhs.coeff(__i, __k) : __lhs.coeff(__k, __i);
        };
        auto __unknown = [&](long __i, long __j) -> auto & {
            return __is_left ? __rhs.coeffRef(__i, __j) : __rhs.coeffRef(__j, __i);
        };
        for (long __i = 0; __i < __size; __i++)
            for (long __j = 0; __j < __count; __j++) {
                auto __rest = __unknown(__at(__i), __j);
                for (long __k = 0; __k < __i; __k++)
                    __rest -= __factor(__at(__i), __at(__k)) * __unknown(__at(__k), __j);
                __unknown(__at(__i), __j) =
                    __has_unit_diagonal ? __rest : __rest / __factor(__at(__i), __at(__i));
            }
    }
};

// Eigen's own cases, for one vector and for many, where it does not unroll.
template <class __Lhs, class __Rhs, int __Side, int __Mode>
    requires(__Rhs::MaxSizeAtCompileTime > 0)
struct triangular_solver_selector<__Lhs, __Rhs, __Side, __Mode, 0, 1>
    : kp_detail_substitution<__Lhs, __Rhs, __Side, __Mode> {};

template <class __Lhs, class __Rhs, int __Side, int __Mode>
    requires(__Rhs::MaxSizeAtCompileTime > 0)
struct triangular_solver_selector<__Lhs, __Rhs, __Side, __Mode, 0, -1>
    : kp_detail_substitution<__Lhs, __Rhs, __Side, __Mode> {};

} // namespace Eigen::internal

#endif
