// FAILS on gfx90a: error "the target of this call is not known"
// GIVES virtual_call on 8 threads: [t * t for t in range(8)]
// ONLY on gfx90a gfx1100
#include "kernels.h"

struct shape {
    virtual int area() const = 0;
    int size = 0;
};

struct square final : shape {
    int area() const override {
        return size * size;
    }
};

static int area_of(const shape &any) {
    return any.area();
}

KP_KERNEL void virtual_call(kp_acc acc, int *x) {
    square one;
    one.size = thread_of(acc);
    x[8 + thread_of(acc)] = 0;
    x[thread_of(acc)] = area_of(one);
}
