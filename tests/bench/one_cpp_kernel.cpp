// What the benchmark times kportcc on, against the first example's saxpy in C.
#include <kport/kernel.hpp>

template <class T> KP_KERNEL void axpy(kp_acc acc, kp_idx n, T a, const T *x, T *y) {
    for (const kp_idx i : kp::uniform_elements(acc, n))
        y[i] = a * x[i] + y[i];
}
KP_INSTANTIATE(saxpy, axpy<float>)
