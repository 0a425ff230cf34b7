/* kernel.h without the block operations, which a CUDA source would only take time to read. */
#ifndef KPORT_KERNEL_CORE_H
#define KPORT_KERNEL_CORE_H

/* A source may have left packing on. */
#pragma pack(push)
#pragma pack()

#include <kport/kernel/acc.h>
#include <kport/kernel/loops.h>

#ifdef __KPORTCC__
#include <kport/kernel/atomic.h>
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
