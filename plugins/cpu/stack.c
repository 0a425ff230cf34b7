#include "stack.h"

#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer) && !defined(__SANITIZE_THREAD__)
#define __SANITIZE_THREAD__ 1 /* NOLINT(bugprone-reserved-identifier): gcc's name for it */
#endif
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

/* Kernels probe each page of a large frame; the guard is wide for the C library's frames, which do not. The
 * slack is for spills, calls into libm and signal handlers. */
enum { GUARD_BYTES = 1 << 20, SLACK_BYTES = 256 << 10, GRAIN_BYTES = 64 << 10 };

__attribute__((visibility("hidden"))) void kp_start_context(void **save, void *top, void (*fn)(void *),
                                                            void *argument);

#define FUNCTION(name, body)                                                                                 \
    ".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name    \
    ":\n.cfi_startproc\n" body ".cfi_endproc\n.size " name ", .-" name "\n.popsection\n"

// clang-format off
#if defined(__x86_64__)
#define SAVE "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n" \
             "mov %rsp, (%rdi); mov %rsi, %rsp\n"
__asm__(FUNCTION("kp_switch_context", SAVE
                 "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n")
        FUNCTION("kp_start_context", SAVE
                 ".cfi_undefined rip\n xor %ebp, %ebp; mov %rcx, %rdi; call *%rdx; ud2\n"));
#elif defined(__aarch64__)
#define EACH_PAIR(op) \
    op " x19, x20, [sp]\n"      op " x21, x22, [sp, 16]\n"  op " x23, x24, [sp, 32]\n"  \
    op " x25, x26, [sp, 48]\n"  op " x27, x28, [sp, 64]\n"  op " x29, x30, [sp, 80]\n"  \
    op " d8, d9, [sp, 96]\n"    op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" \
    op " d14, d15, [sp, 144]\n"
#define SAVE "sub sp, sp, 160\n" EACH_PAIR("stp") "mov x9, sp\n str x9, [x0]\n mov sp, x1\n"
__asm__(FUNCTION("kp_switch_context", SAVE EACH_PAIR("ldp") "add sp, sp, 160\n ret\n")
        FUNCTION("kp_start_context", SAVE
                 ".cfi_undefined x30\n mov x29, xzr\n mov x0, x3\n blr x2\n brk 0\n"));
#endif
// clang-format on

void kp_stack_free(kp_stack *stack) {
    if (!stack->top)
        return;
    munmap(stack->top - stack->bytes - GUARD_BYTES, stack->bytes + GUARD_BYTES);
#ifdef __SANITIZE_THREAD__
    __tsan_destroy_fiber(stack->sanitizer_fiber);
#endif
    *stack = (kp_stack){0};
}

bool kp_stack_reserve(kp_stack *stack, size_t bytes) {
    bytes = (bytes / GRAIN_BYTES + 1) * GRAIN_BYTES + SLACK_BYTES;
    if (bytes <= stack->bytes)
        return true;
    kp_stack_free(stack);
    char *base = mmap(NULL, GUARD_BYTES + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (base == MAP_FAILED)
        return false;
    if (mprotect(base + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE)) {
        munmap(base, GUARD_BYTES + bytes);
        return false;
    }
    *stack = (kp_stack){.top = base + GUARD_BYTES + bytes, .bytes = bytes};
#ifdef __SANITIZE_THREAD__
    stack->sanitizer_fiber = __tsan_create_fiber(0);
#endif
    return true;
}

#ifdef __SANITIZE_THREAD__
#define ON_FIBER(stack, call)                                                                                \
    do {                                                                                                     \
        void *outer_ = __tsan_get_current_fiber();                                                           \
        __tsan_switch_to_fiber((stack)->sanitizer_fiber, 0);                                                 \
        call;                                                                                                \
        __tsan_switch_to_fiber(outer_, 0);                                                                   \
    } while (0)
#else
#define ON_FIBER(stack, call) ((void)(stack), call)
#endif

void kp_stack_start(kp_stack *stack, void **back, void (*fn)(void *), void *argument) {
    char *top = stack->top;
    ON_FIBER(stack, kp_start_context(back, top, fn, argument));
}

void kp_stack_resume(kp_stack *stack, void **back, void *context) {
    ON_FIBER(stack, kp_switch_context(back, context));
}
