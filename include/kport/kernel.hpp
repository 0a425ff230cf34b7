// What C++ adds to <kport/kernel.h>; docs/cpp.md is the reference. It includes nothing of the standard
// library, so a kernel that needs none of that compiles as fast as in C. Host code may include it too, as
// C++17 or later.
#ifndef KPORT_KERNEL_HPP
#define KPORT_KERNEL_HPP

#include <kport/kernel.h>
#include <kport/kernel/ranges.hpp>
#include <kport/kernel/view.hpp>

#endif
