// Has an entry gather its marked atomic updates in a table on its stack, and make them when it has run its
// blocks. <kport/kernel/target/late_updates.h> has the table.
// Expects: the table's functions, if mark_late_updates has marked any update.
// Leaves: calls of those in place of the updates. Whatever could tell that one is late has it made first.
#include "cpu.hpp"
#include "kportcc/ir/calls.hpp"
#include "late_updates.hpp"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

// Each is a branch. A gather alone has one for each lane.
constexpr size_t most_watched = 100;

bool has_mark(const Instruction &i, const char *mark) {
    return isa<CallInst>(i) && i.use_empty() && cast<CallInst>(i).hasFnAttr(mark);
}

bool is_marked(const Instruction &i) {
    return has_mark(i, is_last_update) || has_mark(i, is_followed_update);
}

class Table {
  public:
    explicit Table(Function &entry)
        : b(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
        const Function *open = function_for(entry.getParent(), OP_OPEN_UPDATES);
        EXPECT(open);
        table = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), open->getParamDereferenceableBytes(0)), nullptr,
                               "late_updates");
        table->setAlignment(Align(64));
        call_operation(b, OP_OPEN_UPDATES, table);
    }

    void settle_all_before(Instruction &i) {
        b.SetInsertPoint(&i);
        call_operation(b, OP_SETTLE_UPDATES, table);
    }

    void settle_before(Instruction &i) {
        Value *address = i.isAtomic() ? nullptr : place_of(i);
        if (!address) {
            settle_all_before(i);
            return;
        }
        b.SetInsertPoint(&i);
        Type *type = i.getType()->isVoidTy() ? i.getOperand(0)->getType() : i.getType();
        call_operation(b, OP_MIND_UPDATES,
                       {table, address, b.getInt64(i.getDataLayout().getTypeStoreSize(type))});
    }

    void put_off(CallInst &update) {
        b.SetInsertPoint(&update);
        if (is_call_of(update, OP_UPDATE_ROW)) {
            update.setArgOperand(update.arg_size() - 1, table);
            return;
        }
        Value *term = as_term(b, update, update.getArgOperand(1));
        Value *bits = b.CreateBitCast(term, b.getIntNTy(term->getType()->getScalarSizeInBits()));
        call_operation(b, OP_UPDATE_LATE,
                       {table, update.getArgOperand(0), b.CreateZExt(bits, b.getInt64Ty()),
                        b.getInt32(kind_in_table(update))});
        update.eraseFromParent();
    }

  private:
    IRBuilder<> b;
    AllocaInst *table;
};

std::vector<Instruction *> marked_with(Function &entry, const char *mark) {
    std::vector<Instruction *> found;
    for (Instruction &i : instructions(entry))
        if (has_mark(i, mark))
            found.push_back(&i);
    return found;
}

std::vector<Instruction *> all_that_could_tell(ArrayRef<Instruction *> updates, const Function &entry) {
    std::vector<Instruction *> after =
        instructions_after(updates, [](const BasicBlock *, const BasicBlock *) { return false; });
    erase_if(after, [&](const Instruction *i) {
        return is_marked(*i) ||
               none_of(updates, [&](const Instruction *update) { return could_tell(*i, *update); }) ||
               (place_of(*i) && !i->isAtomic() && memory_of(place_of(*i), entry) == Memory::own);
    });
    return after;
}

void put_off_in(Function &entry, const Reach &reach) {
    inline_calls(
        entry,
        [&](const CallInst &call) { return !calls_atomic(call) && reach.from(*call.getCalledFunction()); },
        SIZE_MAX);
    std::vector<Instruction *> updates = marked_with(entry, is_last_update);
    const std::vector<Instruction *> followed = marked_with(entry, is_followed_update);
    std::vector<Instruction *> watched = all_that_could_tell(followed, entry);
    const bool watches = watched.size() <= most_watched;
    if (!watches)
        watched.clear();
    // A row has no other way to be made than through the table.
    SmallVector<Instruction *> hurried;
    for (Instruction *update : followed)
        if (watches || is_call_of(*update, OP_UPDATE_ROW)) {
            updates.push_back(update);
            if (!watches)
                hurried.push_back(update);
        }
    if (updates.empty())
        return;
    for (Instruction &i : instructions(entry))
        if (isa<ReturnInst>(i))
            watched.push_back(&i);
    Table table(entry);
    for (Instruction *i : watched)
        table.settle_before(*i);
    for (Instruction *row : hurried)
        table.settle_all_before(*row->getNextNode());
    for (Instruction *update : updates)
        table.put_off(*cast<CallInst>(update));
}

} // namespace

namespace kport {

unsigned kind_in_table(const CallInst &update) {
    constexpr RecurKind kinds[] = {RecurKind::Add,  RecurKind::FAdd, RecurKind::SMin,
                                   RecurKind::UMin, RecurKind::SMax, RecurKind::UMax,
                                   RecurKind::And,  RecurKind::Or,   RecurKind::Xor};
    return 2 * static_cast<unsigned>(find(kinds, combination_of(update)) - kinds) +
           (update.getType()->getScalarSizeInBits() == 64);
}

Value *as_term(IRBuilder<> &b, const CallInst &update, Value *operand) {
    if (!calls_atomic_that(update, is_subtracting_atomic))
        return operand;
    return update.getType()->isFloatingPointTy() ? b.CreateFNeg(operand) : b.CreateNeg(operand);
}

} // namespace kport

void put_off_updates(unit *u) {
    Module &module = *unwrap(u->module);
    const Reach reach(module, is_marked);
    for (Function &f : module)
        if (is_entry(wrap(&f)) && reach.from(f))
            put_off_in(f, reach);
    release_table(module);
}
