// For the passes in C++.
#ifndef KPORTCC_CPU_HPP
#define KPORTCC_CPU_HPP

#include "kportcc/ir/unit.hpp"
#include "machine.hpp"

extern "C" {
#include "cpu.h"
}

namespace kport {

inline bool wants_vectors(const unit &u) {
    return u.program->options.level > 1 && u.program->options.vectors != options::VECTORS_NEVER;
}

inline Machine machine_of(const unit &u) {
    const int level = x86_level(u.target);
    Machine machine;
    machine.bits = level == 4 ? 512 : level == 3 ? 256 : 128;
    machine.has_masked_moves = level >= 3;
    machine.has_mask_registers = level == 4;
    machine.is_wanted = wants_vectors(u);
    machine.ignores_cost = u.program->options.vectors == options::VECTORS_ALWAYS;
    return machine;
}

} // namespace kport

#endif
