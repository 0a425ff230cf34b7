/* <assert.h> for kernels, which assert with kp_assert: one that reaches assert() gets an error at the line.
 */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
void(assert)(_Bool);
#define assert(...) (assert)(__VA_ARGS__)
#endif
#define static_assert _Static_assert
