// No flag makes clang lay out every type as it does for the host: an _Atomic struct, a va_list and glibc's
// locks are among those that differ. So note_layouts() keeps each line's accesses to structs on the host, and
// refuse_other_layouts() compares a GPU's with them.
// Expects: the code as clang wrote it. The second expects the first's notes.
// Leaves: no access into a kernel's argument that differs from the host's.
#include "kportcc/ir/unit.hpp"
#include "passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

#include <set>

using namespace llvm;

// What one line does with the structs of one name.
struct line_accesses {
    std::set<uint64_t> sizes, offsets;
    std::set<uint64_t> sure_sizes; // from the steps that every target takes, which one to a bit-field is not
    bool may_be_bit_field = false; // targets group those into words in their own ways
    SmallVector<GetElementPtrInst *, 1> steps;
};

struct layouts : StringMap<line_accesses> {};

namespace {

bool takes_bits(const User *user) {
    return isa<LoadInst>(user) && any_of(user->users(), [](const User *next) {
               const auto *i = cast<Instruction>(next);
               return i->isShift() || i->getOpcode() == Instruction::And;
           });
}

// LLVM numbers the types that share a name, such as the instances of a template.
StringRef unnumbered(StringRef name) {
    const auto [stem, number] = name.rsplit('.');
    return !number.empty() && all_of(number, isDigit) ? unnumbered(stem) : name;
}

void note_step(layouts &found, GetElementPtrInst &step) {
    Type *type = step.getSourceElementType();
    while (type->isArrayTy())
        type = type->getArrayElementType();
    auto *record = dyn_cast<StructType>(type);
    const DILocation *at = step.getDebugLoc();
    if (!record || !record->hasName() || !at)
        return;
    const StringRef name = unnumbered(record->getName());
    line_accesses &line =
        found[(sys::path::filename(at->getFilename()) + ":" + Twine(at->getLine()) + name).str()];
    const DataLayout &layout = step.getDataLayout();
    const uint64_t size = layout.getTypeAllocSize(record);
    line.sizes.insert(size);
    line.steps.push_back(&step);
    if (any_of(step.users(), takes_bits))
        line.may_be_bit_field = true;
    else
        line.sure_sizes.insert(size);
    if (APInt offset(layout.getIndexTypeSizeInBits(step.getType()), 0);
        step.getNumIndices() == 2 && step.getSourceElementType() == record &&
        step.accumulateConstantOffset(layout, offset) && !offset.isZero())
        line.offsets.insert(offset.getZExtValue());
}

void note_steps(layouts &found, Function &f) {
    for (Instruction &i : instructions(f))
        if (auto *step = dyn_cast<GetElementPtrInst>(&i))
            note_step(found, *step);
}

// Then the sizes that only the GPU shows may be of structs to whose bit-fields the host takes no step.
bool host_skips_steps(const line_accesses &own, const line_accesses &host) {
    return host.steps.size() < own.steps.size() && includes(host.sizes, own.sure_sizes) &&
           includes(own.sizes, host.sizes);
}

// To pass a struct, a target may name members that the source does not.
bool differ(const line_accesses &own, const line_accesses &host) {
    if (!includes(host.sizes, own.sizes) && !host_skips_steps(own, host))
        return true;
    return !own.may_be_bit_field && !host.may_be_bit_field && !own.offsets.empty() && !host.offsets.empty() &&
           none_of(own.offsets, [&](uint64_t offset) { return host.offsets.count(offset); });
}

// What a kernel keeps to itself may be laid out in any way.
class argument_search {
    static constexpr unsigned most_loads = 4;
    ArrayRef<LLVMValueRef> kernels;
    DenseSet<std::pair<const Value *, unsigned>> seen;

    bool is_put_in(const Value *variable, unsigned loads) {
        return any_of(variable->users(), [&](const User *user) {
            if (const auto *store = dyn_cast<StoreInst>(user))
                return store->getPointerOperand() == variable &&
                       leads_there(store->getValueOperand(), loads - 1);
            if (const auto *copy = dyn_cast<MemTransferInst>(user))
                return copy->getRawDest() == variable && leads_there(copy->getRawSource(), loads);
            return isa<GetElementPtrInst, AddrSpaceCastInst>(user) && is_put_in(user, loads);
        });
    }

    bool is_passed(const Argument &parameter, unsigned loads) {
        const Function *f = parameter.getParent();
        if (!loads && parameter.hasByValAttr())
            return false;
        return is_contained(kernels, wrap(f)) || any_of(f->users(), [&](const User *user) {
                   const auto *call = dyn_cast<CallInst>(user);
                   return call && call->getCalledFunction() == f &&
                          leads_there(call->getArgOperand(parameter.getArgNo()), loads);
               });
    }

    bool is_returned(const Function *f, unsigned loads) {
        return f && !has_role(wrap(f), ROLE_KPORT) && any_of(*f, [&](const BasicBlock &block) {
                   const auto *end = dyn_cast<ReturnInst>(block.getTerminator());
                   return end && end->getReturnValue() && leads_there(end->getReturnValue(), loads);
               });
    }

  public:
    explicit argument_search(ArrayRef<LLVMValueRef> all) : kernels(all) {}

    // Whether that many loads from it may give a pointer into a kernel's argument.
    bool leads_there(const Value *value, unsigned loads) {
        if (loads > most_loads || !seen.insert({value, loads}).second)
            return false;
        if (const auto *parameter = dyn_cast<Argument>(value))
            return is_passed(*parameter, loads);
        if (const auto *call = dyn_cast<CallInst>(value))
            return is_returned(call->getCalledFunction(), loads);
        if (isa<AllocaInst>(value))
            return loads && is_put_in(value, loads);
        const auto *i = dyn_cast<Instruction>(value);
        if (isa_and_nonnull<LoadInst, GetElementPtrInst, CastInst, ExtractValueInst>(i))
            return leads_there(i->getOperand(0), loads + isa<LoadInst>(i));
        return isa_and_nonnull<PHINode, SelectInst>(i) &&
               any_of(i->operand_values(), [&](const Value *option) {
                   return option->getType()->isPointerTy() && leads_there(option, loads);
               });
    }
};

// One that reaches into such a struct in a kernel's argument, or null.
Instruction *find_other_layout(const layouts &host, values kernels) {
    layouts own;
    const values reached = reached_from_all(kernels);
    FOR_EACH(global, reached)
        if (auto *f = dyn_cast<Function>(unwrap(*global)))
            note_steps(own, *f);
    argument_search search({kernels.items, kernels.count});
    for (const auto &line : own)
        if (const auto same = host.find(line.getKey());
            same != host.end() && differ(line.getValue(), same->getValue()))
            for (GetElementPtrInst *step : line.getValue().steps)
                if (search.leads_there(step, 0))
                    return step;
    return nullptr;
}

} // namespace

void note_layouts(unit *u) {
    EXPECT(is_as_written(u->module));
    auto *found = new layouts;
    for (Function &f : *unwrap(u->module))
        note_steps(*found, f);
    u->program->layouts = found;
}

void refuse_other_layouts(unit *u) {
    EXPECT(is_as_written(u->module));
    EXPECT(u->program->layouts);
    if (const Instruction *access = find_other_layout(*u->program->layouts, kernels_that(u, nullptr)))
        error_at(place_in_ir(wrap(access), u->program->kernels.items->place),
                 "%s lays this struct out otherwise than the host, as it may with an _Atomic struct, an "
                 "__int128, a va_list or a lock in it; pass the kernel a struct without that member",
                 family_name(u->family));
    stop_on_errors();
}
