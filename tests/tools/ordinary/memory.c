/* Each kernel runs as one thread on zeros, which it adds to its inputs so that no compiler knows them. */
#include <kport/kernel.h>
#include <string.h>

KP_KERNEL void overlapping(kp_acc acc, int *x) {
    int w[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    memmove(w + 1, w, 28);
    memcpy(x, w, sizeof w);
    memcpy(x + 8, w, sizeof w);
    memmove(x + 8, x + 10, 24 + (size_t)x[63]);
    KP_SHARED(char, text, 8);
    memcpy(text, "abcdefg", 8);
    memmove(text + 1, text, 5 + (size_t)x[63]);
    memmove(text, text + 7, (size_t)x[63]);
    x[16] = memcmp(text, "aabcdeg", 8) == 0;
}

KP_KERNEL void filling(kp_acc acc, int *x) {
    int own[40];
    memset(own, 1, sizeof own);
    memset(own + 1, x[63] + 2, 5 + (size_t)x[63]);
    memcpy(x, own, 12 + (size_t)x[63]);
    memset(x + 3, 0xff, 4);
    memset(x, 9, (size_t)x[63]);
    char large[70000];
    memset(large, 3, sizeof large);
    x[4] = large[69999 - x[63]];
}

static const int a[] = {1, 2, 3}, b[] = {4, 5, 6}, *const both[] = {a, b + 1}, *const same[] = {a, a + 1};
static const char *const names[] = {"zero", "one", &"two"[1]};

typedef struct node {
    int value;
    const struct node *next;
} node;
static const node ring[3] = {{1, &ring[1]}, {20, &ring[2]}, {300, 0}};
static const struct __attribute__((packed)) {
    char tag;
    const int *const *row;
    uintptr_t number;
} odd = {7, both + 1, (uintptr_t)&b[2]};

KP_KERNEL void tables_of_addresses(kp_acc acc, int *x) {
    int one = x[63] + 1;
    x[0] = *both[one];
    x[1] = *same[one];
    for (const node *n = ring + x[63]; n; n = n->next)
        x[2] += n->value;
    x[3] = names[one][1] + 1000 * names[one + 1][0];
    x[4] = (same[x[63]] == a) + 2 * (both[one] - b == 1);
    x[5] = **(&odd)[x[63]].row + 10 * *(const int *)(&odd)[x[63]].number;
}

KP_DEVICE_GLOBAL int level = 7;
KP_DEVICE_CONSTANT int table[3] = {10, 20, 30};
KP_DEVICE_GLOBAL const int *cursors[] = {&level, b + 2, NULL};
static int *const to_level = &level;
static int *const *const deeper[] = {NULL, &to_level};

KP_KERNEL void addresses_of_variables(kp_acc acc, int *x) {
    KP_SHARED(int, tile, 4);
    int *p[] = {&level, table, table + 2}, *near[] = {tile, tile + 3};
    for (int i = 0; i < 3 + x[63]; i++)
        x[i] = *p[i];
    **deeper[x[63] + 1] += 1;
    x[3] = level + *cursors[0] * 10 + *cursors[1] * 100 + !cursors[2] * 1000;
    level--;
    *near[x[63] + 1] = 44;
    x[4] = tile[3];
}

struct flexible {
    int n;
    int d[];
};
struct nothing {};
static const struct flexible three = {3, {7, 8, 9}}, none = {0};

KP_KERNEL void empty_types(kp_acc acc, int *x) {
    struct flexible *f = (struct flexible *)x, own = {x[63] + 5};
    struct {
        struct nothing gap;
        short v[2];
        int end[0];
    } holder[2] = {{.v = {1, 2}}, {.v = {3, 4}}};
    __builtin_prefetch(f);
    f->n = 2;
    for (int i = 0; i < f->n; i++)
        f->d[i] = three.d[i + x[63]] + own.n + (&none)[x[63]].n;
    x[3] = holder[x[63] + 1].v[1];
}

#define TIMES_4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define TIMES_256(...) TIMES_4(TIMES_4(TIMES_4(TIMES_4(__VA_ARGS__))))
static const uint8_t sparse[65536] = {[65535] = 9}, zeros[65536];
static const int megabyte[1 << 18] = {TIMES_256(TIMES_256(1, 2, 3, 4))};
static const union {
    char c;
    long l;
} mixed[] = {{.c = 3}, {.l = -2}};

KP_KERNEL void large_tables(kp_acc acc, int *x) {
    x[0] = sparse[65535 - x[63]] + sparse[x[63]] + zeros[x[63]];
    x[1] = megabyte[(1 << 18) - 1 - x[63]] * 10 + megabyte[x[63] + 1];
    x[2] = mixed[x[63]].c + (int)mixed[x[63] + 1].l;
}

static _Alignas(128) const int aligned_table[4] = {1, 2, 3, 4};

__attribute__((noinline)) static int misalignment(const volatile void *p, uintptr_t alignment) {
    return (int)((uintptr_t)p % alignment);
}

KP_KERNEL void alignments(kp_acc acc, int *x) {
    _Alignas(128) int own[64];
    _Alignas(256) char more[3];
    _Alignas(4096) int page[2];
    struct {
        _Alignas(512) int v[4];
    } pair[2] = {{{1, 2, 3, 4}}};
    const void *volatile places[] = {own, more, page, pair + 1, aligned_table};
    const uintptr_t wanted[] = {128, 256, 4096, 512, 128};
    own[x[63]] = page[x[63]] = more[x[63]] = 2;
    pair[x[63] + 1] = pair[x[63]];
    for (int i = 0; i < 5; i++)
        x[0] += !misalignment(places[i], wanted[i]);
    x[1] = own[0] + page[0] + more[0] + pair[1].v[3];
}

KP_DEVICE_GLOBAL volatile struct __attribute__((packed)) {
    short before;
    int64_t wide;
    int *place;
} tight[3] = {{1, 2, 0}, {3, 4, 0}};

KP_KERNEL void packed_and_volatile(kp_acc acc, int *x) {
    for (int i = x[63]; i < x[63] + 2; i++) {
        tight[i + 1].wide += tight[i].wide << 32 | 5;
        tight[i].place = x + i;
        *tight[i].place = (int)(tight[i + 1].wide >> 32) * 10 + (int)tight[i + 1].wide;
    }
}

KP_KERNEL void grid_of_pointers(kp_acc acc, int *x) {
    char letter = 7, *grid[2][3] = {{&letter}}, **corner = &grid[1][1], ***way = &corner;
    for (int i = 0; i < 2 + x[63]; i++)
        grid[i][1] = grid[x[63]][0];
    x[0] = ***way + *grid[x[63]][1];
}

KP_DEVICE_GLOBAL struct __attribute__((packed)) {
    uint64_t a : 63, b : 63, c : 10;
} long_runs[3] = {{1, 2, 3}, {4, 5, 6}};

KP_KERNEL void long_run_of_bit_fields(kp_acc acc, int *x) {
    long_runs[x[63] + 1].b += 10;
    x[0] = (int)(long_runs[x[62] + 1].a * 1000 + long_runs[x[62] + 1].b * 10 + long_runs[x[62] + 1].c);
}

struct __attribute__((packed)) record {
    char tag;
    uint16_t count;
    int16_t change;
    uint32_t total;
};

KP_KERNEL void packed_fields_made_wide(kp_acc acc, int *x) {
    volatile int *words = x;
    words[0] = 0x04030201, words[1] = 0x080706f5, words[2] = 9;
    const struct record *r = (const struct record *)(x + words[3]);
    uint64_t sum = (r->count + (uint64_t)words[2]) * 1099511628211U;
    sum = (sum + (uint64_t)r->change) * 1099511628211U + r->total;
    x[3] = (int)(sum ^ sum >> 32);
}

KP_DEVICE_GLOBAL int **volatile last_place;

KP_KERNEL void pointer_whose_address_is_compared(kp_acc acc, int *x) {
    int *target = x + 1, **place = &target;
    x[0] = 0 != place;
    last_place = place;
    *target = 5;
    last_place = 0;
}
