/* cmocka, and the checks that kport's tests add to it. */
#ifndef KP_TESTING_H
#define KP_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define assert_has(text, part)                                                                               \
    do {                                                                                                     \
        const char *text_ = (text);                                                                          \
        if (!strstr(text_, part))                                                                            \
            fail_msg("'%s' lacks '%s'", text_, part);                                                        \
    } while (0)

#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if (call)                                                                                            \
            fail_msg("%s: %s", #call, kp_last_error());                                                      \
    } while (0)

#define RUN_TESTS(...)                                                                                       \
    int main(void) {                                                                                         \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;                                               \
    }
#define T(name) cmocka_unit_test(name)

#endif
