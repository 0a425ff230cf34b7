#include "calls.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {

Function *callee_in(const Instruction &i) {
    const auto *call = dyn_cast<CallInst>(&i);
    return call ? call->getCalledFunction() : nullptr;
}

bool is_kports(const Function &f) {
    return has_role(wrap(&f), ROLE_KPORT) && !f.getSubprogram();
}

SmallSetVector<Value *, 16> parts_of(Value *value, InstructionTest has_parts) {
    SmallSetVector<Value *, 16> parts;
    parts.insert(value);
    for (size_t next = 0; next < parts.size(); next++)
        if (auto *i = dyn_cast<Instruction>(parts[next]); i && has_parts(*i))
            parts.insert_range(i->operands());
    return parts;
}

CallInst *call_operation(IRBuilderBase &b, operation op, ArrayRef<Value *> arguments) {
    Function *helper = function_for(b.GetInsertBlock()->getModule(), op);
    EXPECT(helper);
    CallInst *call = b.CreateCall(helper, arguments);
    call->setCallingConv(helper->getCallingConv());
    return call;
}

void take_any_line(IRBuilderBase &b) {
    if (DISubprogram *scope = b.GetInsertBlock()->getParent()->getSubprogram();
        scope && !b.getCurrentDebugLocation())
        b.SetCurrentDebugLocation(DILocation::get(b.getContext(), scope->getLine(), 0, scope));
}

void inline_calls(Function &f, function_ref<bool(const CallInst &)> wanted, size_t budget) {
    SmallVector<CallBase *> calls;
    for (Instruction &i : instructions(f))
        if (callee_in(i))
            calls.push_back(cast<CallInst>(&i));
    inline_calls(calls, wanted, budget);
}

void inline_calls(SmallVector<CallBase *> calls, function_ref<bool(const CallInst &)> wanted, size_t budget) {
    for (size_t next = 0; next < calls.size(); next++) {
        const Function *helper = calls[next]->getCalledFunction();
        if (!helper || helper->isDeclaration() || !wanted(*cast<CallInst>(calls[next])) ||
            helper->getInstructionCount() > budget)
            continue;
        budget -= helper->getInstructionCount();
        InlineFunctionInfo info;
        if (InlineFunction(*calls[next], info).isSuccess())
            append_range(calls, info.InlinedCallSites);
    }
}

Draft::Draft(Function &original) : function(*CloneFunction(&original, copies)) {}

Draft::~Draft() {
    function.eraseFromParent();
}

// An address that went through memory would keep its variable there too.
static void gather_addresses(Instruction &start) {
    for (User *user : start.users()) {
        auto *step = cast<Instruction>(user);
        if (isa<AddrSpaceCastInst, GetElementPtrInst>(step) &&
            all_of(drop_begin(step->operands()), IsaPred<Constant>)) {
            step->moveAfter(&start);
            gather_addresses(*step);
        }
    }
}

std::vector<AllocaInst *> restore_dominance(Function &f) {
    for (Instruction &i : f.getEntryBlock())
        if (isa<AllocaInst>(i))
            gather_addresses(i);
    const DominatorTree dominators(f);
    std::vector<Instruction *> lost;
    for (Instruction &i : instructions(f))
        if (any_of(i.uses(), [&](const Use &use) { return !dominators.dominates(&i, use); }))
            lost.push_back(&i);
    std::vector<AllocaInst *> variables(lost.size());
    transform(lost, variables.begin(), [](Instruction *i) { return DemoteRegToStack(*i); });
    return variables;
}

} // namespace kport
