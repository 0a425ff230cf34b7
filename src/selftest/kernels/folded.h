/* The types of the suite's own reductions. */
#ifndef KP_FOLDED_H
#define KP_FOLDED_H

#include <kport/kernel.h>

typedef struct least {
    float value;
    kp_idx index;
} least;

/* x -> scale * x + shift. Composing these shows any change of order. */
typedef struct affine {
    uint32_t scale, shift;
} affine;

KP_INLINE affine compose(affine first, affine then) {
    return (affine){then.scale * first.scale, then.scale * first.shift + then.shift};
}

#endif
