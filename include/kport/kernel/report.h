/* kp_assert and kp_printf, which write to the queue's kp_report for the host to read. */
#ifndef KPORT_KERNEL_REPORT_H
#define KPORT_KERNEL_REPORT_H

#include <kport/kernel/atomic.h>
#include <kport/kernel/loops.h>

KP_INLINE void kp_detail_copy_text(char *to, const char *from, uint32_t most) {
    uint32_t i = 0;
    KP_DETAIL_NO_UNROLL
    for (; i + 1 < most && from[i]; i++)
        to[i] = from[i];
    to[i] = 0;
}

/* It does not trap: on some runtimes that would lose the very writes that describe the failure. */
KP_INLINE bool kp_detail_assert(kp_acc acc, bool holds, const char *condition, const char *file,
                                uint32_t line) {
    kp_detail_uses_report();
    kp_report_head *head = &acc->report->head;
    if (__builtin_expect(!holds, 0) && kp_atomic_exchange(acc, &head->failed, 1) == 0) {
        head->line = line;
        head->block = acc->block;
        head->thread = acc->thread;
        kp_detail_copy_text(head->file, file, KP_REPORT_TEXT_BYTES);
        kp_detail_copy_text(head->condition, condition, KP_REPORT_TEXT_BYTES);
    }
    return holds;
}

/** Yields the condition, and goes on. The first failure fails the launch. */
#define kp_assert(acc, ...) kp_detail_assert(acc, (__VA_ARGS__), #__VA_ARGS__, __FILE_NAME__, __LINE__)

typedef struct kp_detail_value {
    uint32_t tag, bytes;
    uint64_t bits;
    const char *text;
} kp_detail_value;

KP_INLINE kp_detail_value kp_detail_value_integer(uint64_t v) {
    return (kp_detail_value){KP_PRINT_INTEGER, 8, v, NULL};
}

KP_INLINE kp_detail_value kp_detail_value_signed(int64_t v) {
    return kp_detail_value_integer((uint64_t)v);
}

KP_INLINE kp_detail_value kp_detail_value_pointer(const volatile void *v) {
    return (kp_detail_value){KP_PRINT_INTEGER, 8, (uintptr_t)v, (const char *)v};
}

/* A float is not widened, so that printing one needs no doubles. */
KP_INLINE kp_detail_value kp_detail_value_float(float v) {
    return (kp_detail_value){KP_PRINT_FLOAT, 8, __builtin_bit_cast(uint32_t, v), NULL};
}

KP_INLINE kp_detail_value kp_detail_value_double(double v) {
    return (kp_detail_value){KP_PRINT_DOUBLE, 8, __builtin_bit_cast(uint64_t, v), NULL};
}

KP_INLINE void kp_detail_take_string(kp_detail_value *value, uint32_t most) {
    enum { MOST_BYTES = 4095 };
    uint32_t length = 0;
    KP_DETAIL_NO_UNROLL
    while (value->text && length < kp_min(most, MOST_BYTES) && value->text[length])
        length++;
    /* A value may be printed twice, by its position. */
    value->bytes = kp_max(length + 1, value->tag == KP_PRINT_STRING ? value->bytes : 0);
    value->tag = KP_PRINT_STRING;
}

/* Only the format tells whether a pointer is a string, and how much of it may be read. */
KP_INLINE void kp_detail_take_strings(kp_detail_value *values, uint32_t count) {
    enum { TEXT, CONVERSION, PRECISION } state = TEXT;
    uint32_t next = 1, position = 0, number = 0;
    bool has_star = false, has_position = false;
    KP_DETAIL_NO_UNROLL
    for (const char *at = values->text; at && *at; at++) {
        char c = *at;
        if (state == TEXT || c == '%') {
            state = state == TEXT && c == '%' ? CONVERSION : TEXT;
            number = 0;
            has_star = has_position = false;
        } else if (c >= '0' && c <= '9') {
            number = kp_min(number, 9999) * 10 + (uint32_t)(c - '0');
        } else if (c == '$' && !has_position) {
            position = number;
            has_position = true;
        } else if (c == '.' || c == '*') {
            state = c == '.' ? PRECISION : state;
            has_star = c == '*';
            number = has_star && !has_position ? next++ : 0;
        } else if ((c | 32) >= 'a' && c != 'h' && c != 'l' && c != 'j' && c != 'z' && c != 't' && c != 'I') {
            position = has_position ? position : next++;
            number = has_star && number < count ? (uint32_t)values[number].bits : number;
            if (c == 's' && position < count && (values[position].text || !values[position].bits))
                kp_detail_take_string(&values[position], state == PRECISION ? number : UINT32_MAX);
            state = TEXT;
        }
    }
    kp_detail_take_string(values, UINT32_MAX);
}

KP_INLINE void kp_detail_print(kp_acc acc, kp_detail_value *values, uint32_t count) {
    kp_detail_take_strings(values, count);
    kp_detail_uses_report();
    kp_report *report = acc->report;
    uint32_t words = 1;
    for (uint32_t i = 0; i < count; i++)
        words += 1 + (values[i].bytes + 7) / 8;
    /* Once it is full nobody claims more, so that the counter cannot wrap. */
    if (*(volatile uint32_t *)&report->head.print_lost)
        return;
    uint32_t at = kp_atomic_add(acc, &report->head.print_words, words);
    bool fits = at + words <= KP_REPORT_PRINT_WORDS;
    if (at < KP_REPORT_PRINT_WORDS)
        report->print[at++] = fits ? words : 0;
    if (!fits)
        kp_atomic_exchange(acc, &report->head.print_lost, 1);
    for (uint32_t i = 0; fits && i < count; i++) {
        report->print[at++] = values[i].tag | (uint64_t)values[i].bytes << 8;
        if (values[i].tag == KP_PRINT_STRING)
            kp_detail_copy_text((char *)&report->print[at], values[i].text, values[i].bytes);
        else
            report->print[at] = values[i].bits;
        at += (values[i].bytes + 7) / 8;
    }
}

/* Never called: it lets the compiler check the format. */
__attribute__((format(printf, 1, 2))) int kp_detail_check_format(const char *format, ...);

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
template <class... Values> KP_INLINE void kp_detail_print_values(kp_acc acc, Values... each) {
    kp_detail_value values[] = {each...};
    kp_detail_print(acc, values, sizeof...(each));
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
