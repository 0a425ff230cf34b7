/* Guarded stacks, and switching between them. */
#ifndef KP_CPU_STACK_H
#define KP_CPU_STACK_H

#include "common.h"

/* For code that runs on a stack that the sanitizers do not know, and that is copied about. */
#ifdef __clang__
#define KP_UNSANITIZED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "undefined")))
#else
#define KP_UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

typedef struct kp_stack {
    char *top;
    size_t bytes;
    void *sanitizer_fiber;
} kp_stack;

/* Makes room for a kernel that declares `bytes`. Below the stack is a guard, so an overflow is a SIGSEGV. */
bool kp_stack_reserve(kp_stack *stack, size_t bytes);
void kp_stack_free(kp_stack *stack);

/* Both leave the caller's context in `*back`, and return when something switches to that. */
void kp_stack_start(kp_stack *stack, void **back, void (*fn)(void *), void *argument);
void kp_stack_resume(kp_stack *stack, void **back, void *context);

/* Saves this context in `*save` and goes on in another. `fn` above must end with it. */
__attribute__((visibility("hidden"))) void kp_switch_context(void **save, void *context);

#endif
