/* The table of operations, by name, and the error of the approximate ones. */
#include "lanes.h"

#include <stdlib.h>

enum { SLOTS = 1 << 13 };

static struct slot {
    const char *name;
    size_t length;
    const operation *operation;
} slots[SLOTS];

static struct slot *slot_of(const char *name, size_t length) {
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)name[i];
    for (;; hash++) {
        struct slot *s = &slots[hash % SLOTS];
        if (!s->name || (s->length == length && !memcmp(s->name, name, length)))
            return s;
    }
}

void add_operation(const operation *added) {
    for (const char *name = added->names; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        struct slot *s = slot_of(name, length);
        if (s->name)
            abort();
        *s = (struct slot){name, length, added};
        name += length;
    }
}

const operation *find_operation(const char *name) {
    return slot_of(name, strlen(name))->operation;
}

static u64 scrambled(f64 x) {
    return from_f64(x) * 0x9e3779b97f4a7c15 >> 32;
}

f32 faithful(f64 exact) {
    f32 nearest = (f32)exact;
    if (nearest == exact || !isnormal(nearest) || scrambled(exact) >> 31)
        return nearest;
    return nextafterf(nearest, nearest < exact ? INFINITY : -INFINITY);
}

f64 roughly(f64 exact) {
    bool is_power_of_two = !(from_f64(exact) << 12);
    return isnormal(exact) && !is_power_of_two ? to_f64(from_f64(exact) ^ scrambled(exact) >> 4) : exact;
}
