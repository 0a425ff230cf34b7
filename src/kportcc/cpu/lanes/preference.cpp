// Whether `kp_over` had better give a kernel threads than runs of elements. Each thread has its own sum, and
// threads need no test of independence.
#include "body.hpp"
#include "kportcc/cpu/late_updates.hpp"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {

// There will be some hundred times as many threads, so all but that loop must cost next to nothing.
bool has_little_else(const Loop &held_back, const LoopInfo &loops) {
    const Function &entry = *held_back.getHeader()->getParent();
    auto is_related = [&](const Loop *other) {
        return other->contains(&held_back) || held_back.contains(other) ||
               has_option(other->getLoopID(), is_loose) ||
               getBooleanLoopAttribute(other, has_its_vectors.name);
    };
    auto is_cheap = [&](const Instruction &i) {
        if (held_back.contains(&i))
            return !i.mayWriteToMemory() || !place_of(i) || memory_of(place_of(i), entry) != Memory::own;
        return !isa<CallInst>(i) || isa<IntrinsicInst>(i) || !i.mayWriteToMemory() || is_unused_update(i) ||
               loops.getLoopDepth(i.getParent()) == held_back.getLoopDepth();
    };
    return all_of(loops.getLoopsInPreorder(), is_related) && all_of(instructions(entry), is_cheap);
}

} // namespace kport
