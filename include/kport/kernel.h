/* All that a kernel uses; docs/kernels.md is the reference. Names with `detail` in them are not for users.
 * Host C and C++ may include this too, so that one header can hold types, helpers and kernels. */
#ifndef KPORT_KERNEL_H
#define KPORT_KERNEL_H

/* A source may have left packing on. */
#pragma pack(push)
#pragma pack()

#include <kport/kernel/acc.h>
#include <kport/kernel/loops.h>

#ifdef __KPORTCC__
#include <kport/kernel/atomic.h>
#include <kport/kernel/block.h>
#include <kport/kernel/declare.h>
#include <kport/kernel/report.h>
#include <kport/kernel/stream.h>
#include <kport/kernel/sync.h>
#include <kport/kernel/warp.h>
#else
#include <kport/kernel/outside.h>
#endif

#include <kport/kernel/random.h>
#include <kport/kernel/reduce.h>

#pragma pack(pop)

#endif
