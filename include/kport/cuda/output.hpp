// printf and __trap. `assert` is the C library's, and fails the launch as in any C++ kernel.
#ifndef KPORT_CUDA_OUTPUT_HPP
#define KPORT_CUDA_OUTPUT_HPP

#include <kport/cuda/declarations.hpp>

// Both are preferred to the C library's, which a source may declare as well.
template <class... __Values> KP_DETAIL_CUDA int printf(const char *__format, __Values... __values) {
    kp_detail_print_values(kp_detail_current(), KP_DETAIL_VALUE(__format), KP_DETAIL_VALUE(+__values)...);
    return sizeof...(__values);
}

KP_DETAIL_CUDA int printf(const char *__format) __attribute__((__enable_if__(true, ""))) {
    return printf<>(__format);
}

[[__noreturn__]] KP_DETAIL_CUDA void __trap() {
    __builtin_trap();
}

#endif
