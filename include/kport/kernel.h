/* All that a kernel uses; docs/kernels.md is the reference. Names with `detail` in them are not for users.
 * Host C and C++ may include this too, so that one header can hold types, helpers and kernels. */
#ifndef KPORT_KERNEL_H
#define KPORT_KERNEL_H

#include <kport/kernel/core.h>

#ifdef __KPORTCC__
#pragma pack(push)
#pragma pack()
#include <kport/kernel/block.h>
#pragma pack(pop)
#endif

#endif
