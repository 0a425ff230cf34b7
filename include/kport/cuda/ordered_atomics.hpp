// The atomics with a memory order that nvcc has built in from CUDA 12.8. Each holds for the widest scope.
#ifndef KPORT_CUDA_ORDERED_ATOMICS_HPP
#define KPORT_CUDA_ORDERED_ATOMICS_HPP

#include <kport/cuda/declarations.hpp>

enum {
    __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define KP_DETAIL_ORDERED(result, name, ...)                                                                 \
    template <class __T, class __Value = __remove_cv(__T)>                                                   \
    KP_DETAIL_CUDA result name(__T *__p, __VA_ARGS__, int = 0)

// Its type is the place's, whatever the caller gives.
#define KP_DETAIL_OPERAND __remove_cv(__T) __v

KP_DETAIL_ORDERED(void, __nv_atomic_load, __Value *__old, int __order) {
    __atomic_load(__p, __old, __order);
}
KP_DETAIL_ORDERED(__Value, __nv_atomic_load_n, int __order) {
    __Value __old;
    __atomic_load(__p, &__old, __order);
    return __old;
}
KP_DETAIL_ORDERED(void, __nv_atomic_store, __Value *__v, int __order) {
    __atomic_store(__p, __v, __order);
}
KP_DETAIL_ORDERED(void, __nv_atomic_store_n, KP_DETAIL_OPERAND, int __order) {
    __atomic_store(__p, &__v, __order);
}
KP_DETAIL_ORDERED(void, __nv_atomic_exchange, __Value *__v, __Value *__old, int __order) {
    __atomic_exchange(__p, __v, __old, __order);
}
KP_DETAIL_ORDERED(__Value, __nv_atomic_exchange_n, KP_DETAIL_OPERAND, int __order) {
    __Value __old;
    __atomic_exchange(__p, &__v, &__old, __order);
    return __old;
}
KP_DETAIL_ORDERED(bool, __nv_atomic_compare_exchange, __Value *__expected, __Value *__v, bool, int __order,
                  int __else) {
    return __atomic_compare_exchange(__p, __expected, __v, false, __order, __else);
}
KP_DETAIL_ORDERED(bool, __nv_atomic_compare_exchange_n, __Value *__expected, KP_DETAIL_OPERAND, bool,
                  int __order, int __else) {
    return __atomic_compare_exchange(__p, __expected, &__v, false, __order, __else);
}

#define KP_DETAIL_ORDERED_UPDATE(name, builtin)                                                              \
    KP_DETAIL_ORDERED(__Value, name, KP_DETAIL_OPERAND, int __order) {                                       \
        return builtin(__p, __v, __order);                                                                   \
    }

KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_add, __atomic_fetch_add)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_sub, __atomic_fetch_sub)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_min, __atomic_fetch_min)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_max, __atomic_fetch_max)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_and, __atomic_fetch_and)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_or, __atomic_fetch_or)
KP_DETAIL_ORDERED_UPDATE(__nv_atomic_fetch_xor, __atomic_fetch_xor)

#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))

KP_DETAIL_CUDA void __nv_atomic_thread_fence(int __order, int = 0) {
    __atomic_thread_fence(__order);
}

#endif
