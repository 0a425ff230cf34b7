// gpu.h, for the passes in C++.
#ifndef KPORTCC_GPU_HPP
#define KPORTCC_GPU_HPP

#include "kportcc/ir/unit.hpp"

#include <llvm/ADT/Uniformity.h>

extern "C" {
#include "gpu.h"
}

namespace kport {

// Where the threads of a block begin to differ.
llvm::InstructionUniformity within_block(const llvm::Instruction &i);

} // namespace kport

#endif
