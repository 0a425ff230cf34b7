// printf and __trap. `assert` is the C library's, and fails the launch as in any C++ kernel.
#ifndef KPORT_CUDA_OUTPUT_HPP
#define KPORT_CUDA_OUTPUT_HPP

#include <kport/cuda/declarations.hpp>

// Both are preferred to the C library's, which a source may declare as well.
template <class... Values> KP_DETAIL_CUDA int printf(const char *format, Values... values) {
    kp_detail_print_values(kp_detail_current(), KP_DETAIL_VALUE(format), KP_DETAIL_VALUE(+values)...);
    return sizeof...(values);
}

KP_DETAIL_CUDA int printf(const char *format) __attribute__((enable_if(true, ""))) {
    return printf<>(format);
}

[[noreturn]] KP_DETAIL_CUDA void __trap() {
    __builtin_trap();
}

#endif
