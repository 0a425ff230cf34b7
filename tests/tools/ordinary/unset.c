/* One thread in four sets a variable, and all use it. What the others make of it goes to the third row of
 * `x`, which nobody reads. They leave 1 in the first. The second holds zeros. */
#include <kport/kernel.h>

#define KERNEL(name)                                                                                         \
    static void name##_of(int *x, int five, bool sets);                                                      \
    KP_KERNEL void name(kp_acc acc, int *x) {                                                                \
        const kp_idx t = kp_index(acc, KP_BLOCK_THREADS).x;                                                  \
        x[t] = 1;                                                                                            \
        name##_of(x + t, x[64 + t] + 5, t % 4 == 0);                                                         \
    }                                                                                                        \
    static void name##_of(int *x, int five, bool sets)

#define USE(expression) (x[128] = (expression), x[0] = x[0] == 2 ? x[128] : x[0])

KERNEL(as_a_divisor) {
    int by;
    if (sets)
        by = five, x[0] = 2;
    USE(100 / by);
}

KERNEL(as_a_shift_count) {
    int count;
    if (sets)
        count = five, x[0] = 2;
    USE((int)(100U << count));
}

KERNEL(in_a_cast) {
    float real;
    if (sets)
        real = (float)five, x[0] = 2;
    USE((int)real);
}

KERNEL(as_a_condition) {
    bool is_large;
    if (sets)
        is_large = five > 4, x[0] = 2;
    if (is_large)
        USE(7);
}

KERNEL(as_a_bound) {
    unsigned char count;
    if (sets)
        count = (unsigned char)five, x[0] = 2;
    for (int i = 0; i < count; i++)
        x[128] += i;
    USE(x[128]);
}

KERNEL(in_a_switch) {
    int key;
    if (sets)
        key = five, x[0] = 2;
    switch (key) {
    case 4: USE(x[64]); break;
    case 5: USE(10 * five); break;
    default: x[128] = 9;
    }
}

KERNEL(never_set_where_tested) {
    int flag;
    if (sets)
        x[0] = flag = five;
    else if (flag)
        x[128] = 9;
}

KERNEL(in_a_large_array) {
    int flags[200];
    if (sets)
        x[0] = flags[five] = five;
    else if (flags[five])
        x[128] = 9;
}

typedef struct track {
    double place[30];
    int hits;
} track;

static void count_if_hit(const track *t, int *count) {
    if (t->hits)
        ++*count;
}

KERNEL(in_a_struct_that_a_helper_tests) {
    track t;
    if (sets)
        x[0] = t.hits = five;
    else
        count_if_hit(&t, x + 128);
}

KERNEL(as_a_pointer_that_is_tested) {
    int *p;
    if (sets)
        *(p = x) = five;
    else if (p)
        x[128] = 9;
}
