// What a CUDA or HIP source has without an #include; docs/cuda.md is the reference. kportcc reads it first.
#ifndef KPORT_CUDA_DIALECT_HPP
#define KPORT_CUDA_DIALECT_HPP

#include <assert.h>
#include <initializer_list>
#include <limits.h>
#include <new>
#include <string.h>
#include <sys/types.h>

// The vendors' headers bring these along. kportcc reads them only for a source that counts on that.
#ifdef KP_DETAIL_CUDA_LIBRARY
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <type_traits>
#include <utility>
#endif

#include <kport/cuda/atomics.hpp>
#include <kport/cuda/declarations.hpp>
#include <kport/cuda/intrinsics.hpp>
#include <kport/cuda/math.hpp>
#include <kport/cuda/output.hpp>
#include <kport/cuda/threads.hpp>
#include <kport/cuda/vectors.hpp>
#include <kport/cuda/warps.hpp>

#ifdef KP_DETAIL_HIP
#include <kport/cuda/hip.hpp>
#else
#include <kport/cuda/ordered_atomics.hpp>
#endif

#endif
