// The unit and the program, for a pass in C++.
#ifndef KPORTCC_UNIT_HPP
#define KPORTCC_UNIT_HPP

#include "ir.hpp"

#include <llvm-c/TargetMachine.h>

extern "C" {
#include "kportcc/base/process.h"
#include "kportcc/base/remarks.h"
#include "unit.h"
}

#endif
