/* Each kernel runs as one thread on zeros, which it adds to its inputs so that no compiler knows them. */
#include <kport/kernel.h>

KP_KERNEL void narrowing(kp_acc acc, int *x) {
    int64_t n = 0x1234 + x[63];
    const uint64_t in[] = {0x12345 + (uint64_t)x[63], UINT64_MAX - (uint64_t)x[63]};
    x[0] = (uint8_t)n;
    for (int i = 0; i < 2; i++) {
        uint16_t c = (uint16_t)in[i];
        x[1 + i] = c * 3;
    }
    x[3] = (uint16_t)(uint8_t)(int32_t)n + (int8_t)(n + 0x80);
    x[4] = (bool)(n & 0x100) + 2 * (bool)(n & 0x200);
}

struct __attribute__((packed)) straddling {
    uint64_t a : 7;
    int64_t b : 62;
};

struct __attribute__((packed)) chain {
    uint64_t a : 3, b : 63, c : 61;
    int64_t d : 59;
    unsigned e : 5;
};

struct __attribute__((packed)) two_words {
    uint64_t a : 1, b : 64, c : 63;
};

struct __attribute__((packed)) three_bytes {
    int a : 3, b : 19;
};

static struct chain bumped(struct chain c) {
    c.b++;
    c.d--;
    return c;
}

KP_KERNEL void bit_fields(kp_acc acc, int *x) {
    struct straddling *s = (struct straddling *)(x + 32);
    s->a = 0x55;
    s->b = -(INT64_C(1) << 60) + x[63];
    x[0] = s->a;
    x[1] = (int)(s->b >> 58);
    struct chain c[2] = {{5, UINT64_MAX >> 2, 77, -3, 17}};
    c[1] = x[63] ? c[1] : bumped(c[x[63]]);
    x[2] = (int)(c[1].b >> 60) + c[1].a;
    x[3] = (int)c[1].c + c[1].e;
    x[4] = (int)c[1].d;
    struct two_words w = {1, 0, 9};
    w.b = UINT64_MAX - (uint64_t)x[63];
    x[5] = (int)(w.b >> 62) + (int)w.c * 10 + w.a * 1000;
    struct three_bytes t = {-2, x[63] - 70000};
    for (int i = 0; i < x[63] + 3; i++)
        t.b -= t.a;
    x[6] = t.b;
}

__attribute__((noinline)) static _BitInt(13) tripled(_BitInt(13) n) {
    return n * (_BitInt(13))3;
}

KP_KERNEL void bit_precise(kp_acc acc, int *x) {
    unsigned _BitInt(37) big = (unsigned _BitInt(37))(x[63] - 1);
    x[0] = (int)((big + (unsigned _BitInt(37))6) % 1000);
    x[1] = (int)(big >> (30 + x[63]));
    x[2] = tripled((_BitInt(13))(x[63] - 1000)) / (_BitInt(13))7;
    x[3] = (int)(float)tripled((_BitInt(13))(x[63] - 5.5F));
}

KP_KERNEL void bit_builtins(kp_acc acc, int *x) {
    uint32_t n = 0x00f01234 + (uint32_t)x[63];
    uint64_t wide = (uint64_t)n << 20;
    x[0] = __builtin_popcount(n) + 100 * __builtin_popcountll(~wide);
    x[1] = __builtin_clz(n) + 100 * __builtin_clzll(wide);
    x[2] = __builtin_ctz(n) + 100 * __builtin_ctzll(wide) + 10000 * __builtin_ffs((int)n);
    x[3] = (int)__builtin_bswap32(n);
    x[4] = (int)(__builtin_bswap64(wide) >> 16) + __builtin_bswap16((uint16_t)n);
    x[5] = (int)__builtin_bitreverse32(n);
    x[6] = (int)(__builtin_bitreverse64(wide) >> 20) - __builtin_bitreverse8((uint8_t)n);
    x[7] = (int)__builtin_rotateleft32(n, 12 + (uint32_t)x[63]) +
           (int)__builtin_rotateleft32(1, (uint32_t)x[63]);
    x[8] = (int)__builtin_rotateright64(wide, 88) + __builtin_rotateright8((uint8_t)n, 3);
    x[9] = __builtin_abs(x[63] - 7) + __builtin_parity(n) * 10 + __builtin_clrsb((int)n) * 100;
    x[10] = __builtin_elementwise_add_sat(INT32_MAX - 1, (int)n);
    x[11] = (int)__builtin_elementwise_sub_sat(5U, n) + __builtin_elementwise_max(-4, x[63] - 9);
    x[12] = __builtin_clzg((uint8_t)x[63], 99) + 100 * __builtin_clzg((uint16_t)n);
    x[13] = (int)((char *)__builtin_align_up(x + 1, 64) - (char *)x);
}

typedef int four __attribute__((vector_size(16)));
typedef unsigned char thirty_two __attribute__((vector_size(32)));

KP_KERNEL void vectors(kp_acc acc, int *x) {
    four a = {1, 2, 3, x[63]}, *out = (four *)x;
    *out = a * a + (a > 1) + __builtin_shufflevector(a, a, 3, 2, 1, 0);
    thirty_two bytes = {1};
    bytes[x[63] + 30] = 200;
    bytes += bytes;
    x[4] = bytes[30] + bytes[x[63]];
    x[5] = ((four)(__builtin_convertvector(a, float __attribute__((vector_size(16))))))[x[63]] >> 23;
}

typedef unsigned long long four_longs __attribute__((vector_size(32)));
typedef int one_int __attribute__((vector_size(4)));

__attribute__((noinline)) static thirty_two doubled(thirty_two bytes) {
    return bytes + bytes;
}

__attribute__((noinline)) static four second_byte(void) {
    return (four){(int)((four_longs)(thirty_two){((thirty_two)(four_longs){0x1234})[1]})[0], 9};
}

__attribute__((noinline)) static one_int negated(one_int n) {
    return -n;
}

__attribute__((noinline)) static int ignores_the_rest(int n, ...) {
    return n + 1;
}

KP_KERNEL void odd_signatures(kp_acc acc, int *x) {
    x[0] = doubled((thirty_two){5, 6, 7})[x[63] + 2];
    x[1] = second_byte()[x[63]];
    x[2] = negated((one_int){x[63] + 3})[0];
    x[3] = ignores_the_rest(x[63] + 40, 2.5, x);
}

KP_KERNEL void jumps(kp_acc acc, int *x) {
    int n = x[63] + 11, sum = 0;
    switch (n % 4) {
    case 0:
        do {
            sum += 1000;
            __attribute__((fallthrough));
        case 3: sum += 100; __attribute__((fallthrough));
        case 2: sum += 10; __attribute__((fallthrough));
        default: sum += 1;
        } while ((n -= 4) > 0);
    }
    x[0] = sum;
}

KP_KERNEL void atomic_builtins(kp_acc acc, int *x) {
    int expected = x[63];
    __atomic_store_n(x, 5, __ATOMIC_RELEASE);
    __atomic_fetch_add(x, 2, __ATOMIC_SEQ_CST);
    while (
        !__atomic_compare_exchange_n(x, &expected, expected * 3, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        x[1]++;
    x[2] = __atomic_load_n(x, __ATOMIC_ACQUIRE) + __atomic_exchange_n(x + 3, 4, __ATOMIC_RELAXED);
}

KP_KERNEL void narrowed_twice(kp_acc acc, int *x) {
    uint64_t wide = 0x1122334455667788U + (uint64_t)x[63];
    uint32_t word = (uint32_t)wide;
    uint8_t byte = (uint8_t)word;
    x[0] = (int)word;
    x[1] = byte + x[62];
    x[2] = (int)(((uint64_t)byte << 33) >> 32);
}

__attribute__((noinline)) static int count_at(kp_acc acc, int *const *places, int which) {
    return kp_atomic_cas(acc, places[which], 7, 9);
}

KP_KERNEL void atomics_on_own_variables(kp_acc acc, int *x) {
    int spare = 2, counts[4] = {0}, *const places[] = {&spare, x};
    double sum = 1;
    for (int i = x[63]; i < 6; i++) {
        kp_atomic_add(acc, i % 2 ? x : &spare, i + 1 + (i == 5) * -5, KP_SCOPE_SYSTEM);
        kp_atomic_max(acc, counts + (i & 3), i);
        kp_atomic_add(acc, i + x[62] < 9 ? &sum : (double *)x, 0.5);
    }
    x[1] = count_at(acc, places, x[63]) + count_at(acc, places, x[63] + 1);
    x[2] = counts[x[63] + 1];
    x[3] = (int)sum;
}
