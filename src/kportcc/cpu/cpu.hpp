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

inline bool has_shared_memory(const kernel &k) {
    return k.spec.static_shared_bytes || k.spec.uses & KP_USES_DYNAMIC_SHARED;
}

inline llvm::Function &entry_of(const unit &u, const kernel &k, role r) {
    return *llvm::unwrap(u.module)->getFunction(symbol_in_role(r, k.spec.name));
}

inline void advise_division(llvm::Function &general_entry, uint32_t advice) {
    general_entry.addFnAttr(DIVISION_ADVICE, std::to_string(advice));
}

// Null if the function has another role.
inline const kernel *kernel_in_role(const unit &u, const llvm::Function &f, role r) {
    FOR_EACH(k, u.program->kernels)
        if (has_role(wrap(&f), r) && !strcmp(subject_of(wrap(&f), r), k->spec.name))
            return k;
    return nullptr;
}

inline Machine machine_of(const unit &u) {
    const int level = x86_level(u.target);
    Machine machine;
    machine.bits = level == 4 ? 512 : level == 3 ? 256 : 128;
    machine.has_masked_moves = level >= 3;
    machine.has_mask_registers = level == 4;
    machine.is_wanted = wants_vectors(u);
    machine.ignores_cost = u.program->options.vectors == options::VECTORS_ALWAYS;
    machine.is_reported = u.program->options.reports;
    return machine;
}

} // namespace kport

#endif
