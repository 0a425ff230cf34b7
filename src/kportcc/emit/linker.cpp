#include "linker.h"

#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)

int run_linker(const char *const *command, size_t count) {
    return lld::lldMain({command, count}, llvm::errs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}}).retCode;
}
