/* Assertions. They are always on, since a pass that goes on without its premise gives wrong values. */
#ifndef KPORTCC_EXPECT_H
#define KPORTCC_EXPECT_H

#ifdef __cplusplus
extern "C" {
#endif

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : fail_expectation(#__VA_ARGS__, __FILE__, __LINE__))

/* The pass that a failure is laid to. */
extern const char *running_pass;

__attribute__((noreturn)) void fail_expectation(const char *condition, const char *file, int line);

#ifdef __cplusplus
}
#endif
#endif
