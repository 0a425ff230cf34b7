/* kp_assert and kp_printf, which write to the queue's kp_report for the host to read. */
#ifndef KPORT_KERNEL_REPORT_H
#define KPORT_KERNEL_REPORT_H

#include <kport/kernel/atomic.h>
#include <kport/kernel/loops.h>

KP_INLINE void kp_detail_copy_text(char *__to, const char *__from, uint32_t __most) {
    uint32_t __i = 0;
    KP_DETAIL_NO_UNROLL
    for (; __i + 1 < __most && __from[__i]; __i++)
        __to[__i] = __from[__i];
    __to[__i] = 0;
}

/* It does not trap: on some runtimes that would lose the very writes that describe the failure. */
KP_INLINE bool kp_detail_assert(kp_acc __acc, bool __holds, const char *__condition, const char *__file,
                                uint32_t __line) {
    kp_detail_uses_report();
    kp_report_head *__head = &__acc->__report->__head_;
    if (__builtin_expect(!__holds, 0) && kp_atomic_exchange(__acc, &__head->__failed_, 1) == 0) {
        __head->__line_ = __line;
        __head->__block_ = __acc->__block;
        __head->__thread_ = __acc->__thread_id;
        kp_detail_copy_text(__head->__file_, __file, KP_REPORT_TEXT_BYTES);
        kp_detail_copy_text(__head->__condition_, __condition, KP_REPORT_TEXT_BYTES);
    }
    return __holds;
}

/** Yields the condition, and goes on. The first failure fails the launch. */
#define kp_assert(acc, ...) kp_detail_assert(acc, (bool)(__VA_ARGS__), #__VA_ARGS__, __FILE_NAME__, __LINE__)

typedef struct kp_detail_value {
    uint32_t __tag, __bytes;
    uint64_t __bits;
    const char *__text;
} kp_detail_value;

KP_INLINE kp_detail_value kp_detail_value_integer(uint64_t __v) {
    return (kp_detail_value){KP_PRINT_INTEGER, 8, __v, NULL};
}

KP_INLINE kp_detail_value kp_detail_value_signed(int64_t __v) {
    return kp_detail_value_integer((uint64_t)__v);
}

KP_INLINE kp_detail_value kp_detail_value_pointer(const volatile void *__v) {
    return (kp_detail_value){KP_PRINT_INTEGER, 8, (uintptr_t)__v, (const char *)__v};
}

/* A float is not widened, so that printing one needs no doubles. */
KP_INLINE kp_detail_value kp_detail_value_float(float __v) {
    return (kp_detail_value){KP_PRINT_FLOAT, 8, __builtin_bit_cast(uint32_t, __v), NULL};
}

KP_INLINE kp_detail_value kp_detail_value_double(double __v) {
    return (kp_detail_value){KP_PRINT_DOUBLE, 8, __builtin_bit_cast(uint64_t, __v), NULL};
}

KP_INLINE void kp_detail_take_string(kp_detail_value *__value, uint32_t __most) {
    enum { __MOST_BYTES = 4095 };
    uint32_t __length = 0;
    KP_DETAIL_NO_UNROLL
    while (__value->__text && __length < kp_min(__most, __MOST_BYTES) && __value->__text[__length])
        __length++;
    /* A value may be printed twice, by its position. */
    __value->__bytes = kp_max(__length + 1, __value->__tag == KP_PRINT_STRING ? __value->__bytes : 0);
    __value->__tag = KP_PRINT_STRING;
}

/* Only the format tells whether a pointer is a string, and how much of it may be read. */
KP_INLINE void kp_detail_take_strings(kp_detail_value *__values, uint32_t __count) {
    enum { __TEXT, __CONVERSION, __PRECISION } __state = __TEXT;
    uint32_t __next = 1, __position = 0, __number = 0;
    bool __has_star = false, __has_position = false;
    KP_DETAIL_NO_UNROLL
    for (const char *__at = __values->__text; __at && *__at; __at++) {
        char __c = *__at;
        if (__state == __TEXT || __c == '%') {
            __state = __state == __TEXT && __c == '%' ? __CONVERSION : __TEXT;
            __number = 0;
            __has_star = __has_position = false;
        } else if (__c >= '0' && __c <= '9') {
            __number = kp_min(__number, 9999) * 10 + (uint32_t)(__c - '0');
        } else if (__c == '$' && !__has_position) {
            __position = __number;
            __has_position = true;
        } else if (__c == '.' || __c == '*') {
            __state = __c == '.' ? __PRECISION : __state;
            __has_star = __c == '*';
            __number = __has_star && !__has_position ? __next++ : 0;
        } else if ((__c | 32) >= 'a' && __c != 'h' && __c != 'l' && __c != 'j' && __c != 'z' && __c != 't' &&
                   __c != 'I') {
            __position = __has_position ? __position : __next++;
            __number = __has_star && __number < __count ? (uint32_t)__values[__number].__bits : __number;
            if (__c == 's' && __position < __count &&
                (__values[__position].__text || !__values[__position].__bits))
                kp_detail_take_string(&__values[__position], __state == __PRECISION ? __number : UINT32_MAX);
            __state = __TEXT;
        }
    }
    kp_detail_take_string(__values, UINT32_MAX);
}

KP_INLINE void kp_detail_print(kp_acc __acc, kp_detail_value *__values, uint32_t __count) {
    kp_detail_take_strings(__values, __count);
    kp_detail_uses_report();
    kp_report *__report = __acc->__report;
    uint32_t __words = 1;
    for (uint32_t __i = 0; __i < __count; __i++)
        __words += 1 + (__values[__i].__bytes + 7) / 8;
    /* Once it is full nobody claims more, so that the counter cannot wrap. */
    if (*(volatile uint32_t *)&__report->__head_.__print_lost_)
        return;
    uint32_t __at = kp_atomic_add(__acc, &__report->__head_.__print_words_, __words);
    bool __fits = __at + __words <= KP_REPORT_PRINT_WORDS;
    if (__at < KP_REPORT_PRINT_WORDS)
        __report->__print_[__at++] = __fits ? __words : 0;
    if (!__fits)
        kp_atomic_exchange(__acc, &__report->__head_.__print_lost_, 1);
    for (uint32_t __i = 0; __fits && __i < __count; __i++) {
        __report->__print_[__at++] = __values[__i].__tag | (uint64_t)__values[__i].__bytes << 8;
        if (__values[__i].__tag == KP_PRINT_STRING)
            kp_detail_copy_text((char *)&__report->__print_[__at], __values[__i].__text,
                                __values[__i].__bytes);
        else
            __report->__print_[__at] = __values[__i].__bits;
        __at += (__values[__i].__bytes + 7) / 8;
    }
}

/* Never called: it lets the compiler check the format. */
__attribute__((__format__(__printf__, 1, 2))) int kp_detail_check_format(const char *__format, ...);

// clang-format off
#define KP_DETAIL_VALUE(v)                                                                                   \
    _Generic(1 ? (v) : 0, int: kp_detail_value_signed, long: kp_detail_value_signed,                       \
             long long: kp_detail_value_signed, unsigned: kp_detail_value_integer,                           \
             unsigned long: kp_detail_value_integer, unsigned long long: kp_detail_value_integer,            \
             float: kp_detail_value_float, double: kp_detail_value_double,                                  \
             _Float16: kp_detail_value_float, __bf16: kp_detail_value_float, default: kp_detail_value_pointer)(v)
// clang-format on
#define KP_DETAIL_VALUES1(v) KP_DETAIL_VALUE(v)
#define KP_DETAIL_VALUES2(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES1(__VA_ARGS__)
#define KP_DETAIL_VALUES3(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES2(__VA_ARGS__)
#define KP_DETAIL_VALUES4(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES3(__VA_ARGS__)
#define KP_DETAIL_VALUES5(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES4(__VA_ARGS__)
#define KP_DETAIL_VALUES6(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES5(__VA_ARGS__)
#define KP_DETAIL_VALUES7(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES6(__VA_ARGS__)
#define KP_DETAIL_VALUES8(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES7(__VA_ARGS__)
#define KP_DETAIL_VALUES9(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES8(__VA_ARGS__)
#define KP_DETAIL_VALUES10(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES9(__VA_ARGS__)
#define KP_DETAIL_VALUES11(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES10(__VA_ARGS__)
#define KP_DETAIL_VALUES12(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES11(__VA_ARGS__)
#define KP_DETAIL_VALUES13(v, ...) KP_DETAIL_VALUE(v), KP_DETAIL_VALUES12(__VA_ARGS__)
#define KP_DETAIL_FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) n
#define KP_DETAIL_COUNT(...) KP_DETAIL_FOURTEENTH(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

#ifdef __cplusplus
template <class... __Values> KP_INLINE void kp_detail_print_values(kp_acc __acc, __Values... __each) {
    kp_detail_value __values[] = {__each...};
    kp_detail_print(__acc, __values, sizeof...(__each));
}
#define KP_DETAIL_PRINT(acc, count, ...) kp_detail_print_values(acc, __VA_ARGS__)
#else
#define KP_DETAIL_PRINT(acc, count, ...) kp_detail_print(acc, (kp_detail_value[]){__VA_ARGS__}, count)
#endif

/** As printf, with up to 12 values. The next wait prints it. */
#define kp_printf(acc, ...)                                                                                  \
    ((void)(0 && kp_detail_check_format(__VA_ARGS__)),                                                       \
     KP_DETAIL_PRINT(acc, KP_DETAIL_COUNT(__VA_ARGS__),                                                      \
                     KP_DETAIL_PASTE(KP_DETAIL_VALUES, KP_DETAIL_COUNT(__VA_ARGS__))(__VA_ARGS__)))

#endif
