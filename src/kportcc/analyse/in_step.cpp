// Finds the old sources that leave out barriers within a warp, and make the memory volatile instead.
#include "kportcc/link/polls.hpp"
#include "kportcc/link/together.hpp"
#include "kportcc/link/warp_draft.hpp"
#include "warps.h"

using namespace llvm;
using namespace kport;

namespace {

bool names_shared(const Value *value) {
    return isa<GlobalVariable>(value)
               ? is_shared_array(wrap(value))
               : isa<ConstantExpr>(value) && names_shared(cast<ConstantExpr>(value)->getOperand(0));
}

bool uses_shared(const Instruction &i) {
    return is_call_of(i, OP_DYNAMIC_SHARED) || any_of(i.operands(), names_shared);
}

Value *written_by(const Instruction &i) {
    return i.getOperand(isa<StoreInst>(i) ? 1 : 0);
}

Value *read_by(const Instruction &i) {
    return i.getOperand(isa<LoadInst>(i) ? 0 : 1);
}

// Device memory is mostly volatile for the sake of other warps. Then data says where a thread goes, and
// whether it sets a flag. Lanes find each other by their numbers.
bool lanes_talk_in_device_memory(Function &kernel) {
    const WarpDraft draft(kernel);
    const Uniformity lanes = draft.among(), data = draft.by_data(lanes);
    SmallVector<Instruction *> reads, writes;
    for (Instruction &i : instructions(draft.function)) {
        if (reads_volatile(i) && !data.varies(read_by(i)))
            reads.push_back(&i);
        if (writes_volatile(i) && !data.varies(written_by(i)))
            writes.push_back(&i);
    }
    auto is_for_the_warp = [&](Instruction &write) {
        return any_of(guards_of(write.getParent(), lanes),
                      [&](auto guard) { return !data.varies(guard.first); });
    };
    return any_of(writes, [&](Instruction *write) {
        Value *to = written_by(*write);
        return any_of(reads, [&](const Instruction *read) {
            return share_an_object(to, read_by(*read)) &&
                   (lanes.varies(to) ? !are_alike(to, read_by(*read)) : is_for_the_warp(*write));
        });
    });
}

} // namespace

bool counts_on_lockstep(LLVMValueRef kernel) {
    Function &f = *unwrap<Function>(kernel);
    auto reaches = [&](InstructionTest wanted) {
        return any_of(called_from(&f), [&](Function *helper) {
            return !is_kports(*helper) && any_of(instructions(*helper), wanted);
        });
    };
    return reaches(reads_volatile) && reaches(writes_volatile) &&
           (reaches(uses_shared) || lanes_talk_in_device_memory(f));
}
