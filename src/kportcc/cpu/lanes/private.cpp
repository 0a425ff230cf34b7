// A thread's own arrays. Where all accesses have one size, the copies are interleaved, so that the same
// element of each lies in a row.
#include "body.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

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
uint64_t grain_of(AllocaInst &variable) {
    uint64_t grain = 0;
    for (Instruction *user : Uses(variable).others) {
        if (isa<LifetimeIntrinsic>(user))
            continue;
        if (!isa<LoadInst, StoreInst>(user) ||
            (isa<StoreInst>(user) && getUnderlyingObject(user->getOperand(0), 0) == &variable))
            return 0;
        const uint64_t size = variable.getDataLayout().getTypeStoreSize(getLoadStoreType(user));
        if ((grain && size != grain) || !isPowerOf2_64(size) || getLoadStoreAlignment(user) < size ||
            variable.getAlign() < size)
            return 0;
        grain = size;
    }
    return grain;
}

} // namespace

void make_copies(AllocaInst &variable, unsigned count, BasicBlock &entry,
                 function_ref<Instruction *(Instruction &)> own) {
    const DataLayout &layout = variable.getDataLayout();
    const uint64_t grain = grain_of(variable);
    const uint64_t bytes = alignTo(variable.getAllocationSize(layout).value_or(TypeSize::getZero()),
                                   grain ? Align(grain) : variable.getAlign());
    IRBuilder<> b(&entry, entry.begin());
    AllocaInst *copies = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), bytes * count + grain * most_lanes),
                                        nullptr, variable.getName() + ".copies");
    copies->setAlignment(std::max(variable.getAlign(), Align(64)));
    const Uses uses(variable);
    for (Instruction *user : uses.others)
        if (isa<LifetimeIntrinsic>(user)) {
            user->eraseFromParent();
        } else if (grain) {
            b.SetInsertPoint(user);
            Use &pointer = user->getOperandUse(isa<StoreInst>(user));
            Value *offset = b.getInt64(0);
            for (Value *step = pointer; step != &variable; step = cast<User>(step)->getOperand(0))
                offset = b.CreateAdd(emitGEPOffset(&b, layout, cast<User>(step), true), offset);
            EXPECT(own(*user));
            pointer = b.CreatePtrAdd(b.CreatePtrAdd(copies, b.CreateMul(offset, b.getInt64(count))),
                                     b.CreateMul(own(*user), b.getInt64(grain)));
            setLoadStoreAlignment(user, Align(grain));
        }
    if (grain) {
        copies->setMetadata(for_each_lane, MDNode::get(b.getContext(), {}));
        for (Instruction *step : reverse(uses.steps))
            step->eraseFromParent();
    }
    while (!variable.use_empty()) {
        Instruction *user = variable.user_back(), *number = own(*user);
        EXPECT(number);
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
        body.privates[variable] = grain_of(*variable) != 0;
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
    auto *lane = cast<Instruction>(b.CreateAnd(iteration, width - 1, "lane"));
    iteration->addIncoming(b.getInt64(0), loop.getLoopPreheader());
    iteration->addIncoming(b.CreateAdd(iteration, b.getInt64(1)), loop.getLoopLatch());
    body.inductions.push_back({iteration, 1});
    for (AllocaInst *variable : make_first_range(body.privates))
        make_copies(*variable, width, *variable->getParent(), [&](Instruction &) { return lane; });
    body.privates.clear();
}

} // namespace kport
