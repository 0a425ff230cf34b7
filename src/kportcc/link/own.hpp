#ifndef KPORTCC_LINK_OWN_HPP
#define KPORTCC_LINK_OWN_HPP

#include "kportcc/ir/ir.hpp"

namespace kport {

// Such code needs no guards. It sets its variables, divides by extents of a launch, and casts floats that
// fit.
inline bool is_kports_own(llvm::Function &f) {
    return is_entry(wrap(&f)) ||
           llvm::any_of(llvm::ArrayRef<role>{ROLE_DETAIL, ROLE_TO_SPLIT, ROLE_SPLIT_BLOCK, ROLE_FLAT_BLOCK},
                        [&](role r) { return has_role(wrap(&f), r); });
}

} // namespace kport

#endif
