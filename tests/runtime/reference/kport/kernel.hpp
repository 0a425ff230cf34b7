// Stands in for kport's header for C++.
#ifndef KP_TEST_REFERENCE_KERNEL_HPP
#define KP_TEST_REFERENCE_KERNEL_HPP

#include "kernel.h"

namespace kp {

// It is its own iterator.
struct uniform_elements {
    kp_idx at, step, last;

    uniform_elements(kp_acc acc, kp_idx n)
        : at(acc->index[IN_GRID].x), step(acc->extent[IN_GRID].x), last(n) {}
    uniform_elements begin() const {
        return *this;
    }
    kp_idx end() const {
        return last;
    }
    bool operator!=(kp_idx limit) const {
        return at < limit;
    }
    kp_idx operator*() const {
        return at;
    }
    void operator++() {
        at += step;
    }
};

} // namespace kp

#endif
