/* The few operations that each target spells in its own way. */
#ifndef KPORT_KERNEL_TARGET_H
#define KPORT_KERNEL_TARGET_H

#include <kport/image.h>
#include <kport/kernel/acc.h>

#define KP_DETAIL_GLOBAL __attribute__((__address_space__(1)))
#define KP_DETAIL_LOCAL __attribute__((__address_space__(3)))

#if defined(__NVPTX__)
#include <kport/kernel/target/ptx.h>
#elif defined(__AMDGCN__)
#include <kport/kernel/target/amdgcn.h>
#elif defined(__SPIRV__)
#include <kport/kernel/target/spirv.h>
#else
#include <kport/kernel/target/cpu.h>
#endif

#ifndef KP_DETAIL_SHARED
#define KP_DETAIL_SHARED static KP_DETAIL_LOCAL __attribute__((__loader_uninitialized__))
#endif

#ifndef KP_DETAIL_CPU
#include <kport/kernel/target/rounds.h>
#endif

#ifndef KP_DETAIL_FENCE
#define KP_DETAIL_FENCE(order, scope, ptx) __scoped_atomic_thread_fence(order, scope)
#endif

#ifndef KP_DETAIL_STREAM
#define KP_DETAIL_STREAM(bits, constraint, p, v) __builtin_nontemporal_store(v, p)
#endif

#ifndef KP_DETAIL_PEEK
#define KP_DETAIL_PEEK(p) (*(p))
#define KP_DETAIL_POKE(p, v) (*(p) = (v))
#endif

#ifndef KP_DETAIL_FETCH
#define KP_DETAIL_SCOPE(scope)                                                                               \
    ((scope) == KP_SCOPE_BLOCK    ? __MEMORY_SCOPE_WRKGRP                                                    \
     : (scope) == KP_SCOPE_DEVICE ? __MEMORY_SCOPE_DEVICE                                                    \
                                  : __MEMORY_SCOPE_SYSTEM)
/* `op` is clang's name for it, and `ptx` is PTX's. */
#define KP_DETAIL_FETCH(op, ptx, constraint, p, v, scope)                                                    \
    __scoped_atomic_##op(p, v, __ATOMIC_RELAXED, KP_DETAIL_SCOPE(scope))
#endif

#ifndef KP_DETAIL_CAS
#define KP_DETAIL_CAS(ptx, constraint, p, expected, v, scope)                                                \
    (__scoped_atomic_compare_exchange_n(p, &(expected), v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,        \
                                        KP_DETAIL_SCOPE(scope)),                                             \
     (expected))
#endif

#endif
