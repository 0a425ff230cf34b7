// A thread's own arrays. Where all accesses have one size, the copies are interleaved, so that the same
// element of each lies in a row.
#include "body.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kport {
namespace {

// The steps that lead on from a variable, each after the one that it starts from, and what else uses them.
struct Uses {
    SmallVector<Instruction *> steps, others;

    explicit Uses(AllocaInst &variable) {
        add_users(variable);
        for (size_t next = 0; next < steps.size(); next++)
            add_users(*steps[next]);
    }
    void add_users(Instruction &pointer) {
        for (User *user : pointer.users())
            (isa<GetElementPtrInst>(user) ? steps : others).push_back(cast<Instruction>(user));
    }
};

bool is_private(const AllocaInst &variable, const Uses &uses, const Loop &loop) {
    const bool is_renewed =
        variable.hasMetadata(for_one_iteration) || any_of(uses.others, IsaPred<LifetimeIntrinsic>);
    return is_renewed && !uses.others.empty() &&
           all_of(uses.others, [&](Instruction *user) { return loop.contains(user); });
}

// The size of every access, or 0.
uint64_t unit_of(AllocaInst &variable) {
    uint64_t unit = 0;
    for (Instruction *user : Uses(variable).others) {
        if (isa<LifetimeIntrinsic>(user))
            continue;
        if (!isa<LoadInst, StoreInst>(user) ||
            (isa<StoreInst>(user) && getUnderlyingObject(user->getOperand(0), 0) == &variable))
            return 0;
        const uint64_t size = variable.getDataLayout().getTypeStoreSize(getLoadStoreType(user));
        if ((unit && size != unit) || !isPowerOf2_64(size) || getLoadStoreAlignment(user) < size ||
            variable.getAlign() < size)
            return 0;
        unit = size;
    }
    return unit;
}

// The size of each number in a type, or 0 if they differ.
uint64_t element_size(Type *type, const DataLayout &layout) {
    if (!type->isAggregateType())
        return layout.getTypeAllocSize(type);
    SmallVector<uint64_t> sizes(
        map_range(type->subtypes(), [&](Type *part) { return element_size(part, layout); }));
    return !sizes.empty() && all_equal(sizes) ? sizes.front() : 0;
}

void loop_over(MemIntrinsic &call) {
    auto *copy = dyn_cast<MemCpyInst>(&call);
    auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(call.getDest()));
    if (!variable && copy)
        variable = dyn_cast<AllocaInst>(getUnderlyingObject(copy->getSource()));
    auto *length = dyn_cast<ConstantInt>(call.getLength());
    auto *byte = isa<MemSetInst>(call) ? dyn_cast<ConstantInt>(call.getArgOperand(1)) : nullptr;
    const uint64_t unit = variable ? element_size(variable->getAllocatedType(), call.getDataLayout()) : 0;
    if (!isPowerOf2_64(unit) || unit > 8 || !length || length->isZero() || length->getZExtValue() % unit ||
        call.isVolatile() || !(copy || byte))
        return;
    IRBuilder<> b(&call);
    Type *type = b.getIntNTy(static_cast<unsigned>(8 * unit));
    auto [inside, index] =
        SplitBlockAndInsertSimpleForLoop(b.getInt64(length->getZExtValue() / unit), call.getIterator());
    b.SetInsertPoint(inside);
    Value *value = copy ? static_cast<Value *>(
                              b.CreateAlignedLoad(type, b.CreateInBoundsGEP(type, copy->getSource(), index),
                                                  commonAlignment(copy->getSourceAlign().valueOrOne(), unit)))
                        : b.getInt(APInt::getSplat(type->getIntegerBitWidth(), byte->getValue()));
    b.CreateAlignedStore(value, b.CreateInBoundsGEP(type, call.getDest(), index),
                         commonAlignment(call.getDestAlign().valueOrOne(), unit));
    call.eraseFromParent();
}

} // namespace

void expand_fills(Function &f) {
    SmallVector<MemIntrinsic *> calls;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<MemIntrinsic>(&i))
            calls.push_back(call);
    for (MemIntrinsic *call : calls)
        loop_over(*call);
}

void make_copies(AllocaInst &variable, unsigned count, BasicBlock &entry,
                 function_ref<Instruction *(Instruction &)> own) {
    const DataLayout &layout = variable.getDataLayout();
    const uint64_t unit = unit_of(variable);
    const uint64_t bytes = alignTo(variable.getAllocationSize(layout).value_or(TypeSize::getZero()),
                                   unit ? Align(unit) : variable.getAlign());
    IRBuilder<> b(&entry, entry.begin());
    AllocaInst *copies = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), bytes * count + unit * most_lanes));
    copies->setAlignment(std::max(variable.getAlign(), Align(64)));
    const Uses uses(variable);
    for (Instruction *user : uses.others)
        if (isa<LifetimeIntrinsic>(user)) {
            user->eraseFromParent();
        } else if (unit) {
            b.SetInsertPoint(user);
            Use &pointer = user->getOperandUse(isa<StoreInst>(user));
            Value *offset = b.getInt64(0);
            for (Value *step = pointer; step != &variable; step = cast<User>(step)->getOperand(0))
                offset = b.CreateAdd(emitGEPOffset(&b, layout, cast<User>(step), true), offset);
            pointer = b.CreatePtrAdd(b.CreatePtrAdd(copies, b.CreateMul(offset, b.getInt64(count))),
                                     b.CreateMul(own(*user), b.getInt64(unit)));
            setLoadStoreAlignment(user, Align(unit));
        }
    if (unit) {
        copies->setMetadata(for_each_lane, MDNode::get(b.getContext(), {}));
        for (Instruction *step : reverse(uses.steps))
            step->eraseFromParent();
    }
    while (!variable.use_empty()) {
        Instruction *user = variable.user_back(), *number = own(*user);
        b.SetInsertPoint(number->getNextNode());
        user->replaceUsesOfWith(&variable,
                                b.CreateInBoundsPtrAdd(copies, b.CreateMul(number, b.getInt64(bytes))));
    }
    variable.eraseFromParent();
}

void find_privates(Body &body) {
    Loop &loop = body.flow.loop;
    for (Instruction &i : loop.getHeader()->getParent()->getEntryBlock()) {
        auto *variable = dyn_cast<AllocaInst>(&i);
        if (!variable)
            continue;
        const Uses uses(*variable);
        if (!is_private(*variable, uses, loop))
            continue;
        for (Instruction *step : reverse(uses.steps))
            if (!loop.contains(step))
                step->moveBefore(loop.getHeader()->getFirstInsertionPt());
        body.privates[variable] = unit_of(*variable) != 0;
    }
}

void duplicate_privates(const Loop &loop, ValueToValueMapTy &twins) {
    auto duplicate = [&](Instruction *i) {
        Instruction *twin = i->clone();
        twin->insertBefore(i->getIterator());
        RemapInstruction(twin, twins, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
        twins[i] = twin;
    };
    for (Instruction &i : loop.getHeader()->getParent()->getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&i))
            if (const Uses uses(*variable); is_private(*variable, uses, loop)) {
                duplicate(variable);
                for (Instruction *step : uses.steps)
                    if (!loop.contains(step))
                        duplicate(step);
            }
}

void give_lanes_their_privates(Body &body, unsigned width) {
    if (body.privates.empty())
        return;
    Loop &loop = body.flow.loop;
    IRBuilder<> b(loop.getHeader(), loop.getHeader()->begin());
    PHINode *iteration = b.CreatePHI(b.getInt64Ty(), 2);
    b.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
    auto *lane = cast<Instruction>(b.CreateAnd(iteration, width - 1));
    iteration->addIncoming(b.getInt64(0), loop.getLoopPreheader());
    iteration->addIncoming(b.CreateAdd(iteration, b.getInt64(1)), loop.getLoopLatch());
    body.inductions.push_back({iteration, 1});
    for (AllocaInst *variable : make_first_range(body.privates))
        make_copies(*variable, width, *variable->getParent(), [&](Instruction &) { return lane; });
    body.privates.clear();
}

} // namespace kport
