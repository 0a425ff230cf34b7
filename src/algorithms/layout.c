/* How the types are laid out, and how arrays are cut into parts. */
#include "host.h"

#include <kport/kernel.h>
#include <string.h>

enum { LEAST_PART = 8192, LARGEST_PART = 1 << 30 };

bool is_real(kp_type type) {
    return type == KP_TYPE_FLOAT || type == KP_TYPE_DOUBLE;
}

size_t width_of(kp_type type) {
    switch (type) {
    case KP_TYPE_INT32:
    case KP_TYPE_UINT32:
    case KP_TYPE_FLOAT: return 4;
    case KP_TYPE_INT64:
    case KP_TYPE_UINT64:
    case KP_TYPE_DOUBLE: return 8;
    default: return 0;
    }
}

key_order order_of(kp_type type) {
    uint64_t sign = width_of(type) == 4 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
    if (is_real(type))
        return (key_order){sign, sign - 1, sign, type == KP_TYPE_FLOAT ? 0x7f800000 : UINT64_C(0x7ff) << 52};
    return (key_order){type == KP_TYPE_INT32 || type == KP_TYPE_INT64 ? sign : 0, 0, 0, UINT64_MAX};
}

partition cut(kp_idx n, kp_idx most) {
    kp_idx size = kp_min(kp_max(kp_round_up(kp_divide_up(n, most), FRAME), LEAST_PART), LARGEST_PART);
    return (partition){n, size, kp_divide_up(n, size)};
}

partition whole(kp_idx n) {
    return (partition){n, n, 1};
}

kp_launch block_each(partition parts) {
    return kp_frames(parts.count, FRAME);
}

bool can_look_back(kp_queue *queue) {
    const char *backend = kp_device_backend(kp_queue_device(queue));
    return !strcmp(backend, "cuda") || !strcmp(backend, "hip");
}
