// Has the simple entries read a device constant from a copy in the constant bank. An instruction can take an
// operand from there, with no load and no register.
// Expects: PTX, with the kernels inlined into the entries and the variables not yet bound.
// Leaves: a copy of each constant that fits, and that all code only reads. The runtime fills it.
#include "gpu.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace {

constexpr unsigned constant_space = 4;
constexpr uint64_t bank_bytes = 60 << 10;

// So its address is neither stored nor compared, and a copy of it would do as well.
bool is_only_read(GlobalVariable &variable) {
    SmallSetVector<Value *, 16> pointers;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); next++)
        for (const Use &use : pointers[next]->uses()) {
            User *user = use.getUser();
            const auto *copy = dyn_cast<MemTransferInst>(user);
            const auto *load = dyn_cast<LoadInst>(user);
            if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user))
                pointers.insert(user);
            else if (copy ? &use != &copy->getRawSourceUse() : !load || !load->isSimple())
                return false;
        }
    return true;
}

bool read_from_constant_bank(GlobalVariable &variable, const Twine &symbol) {
    variable.removeDeadConstantUsers();
    if (variable.use_empty() || !is_only_read(variable))
        return false;
    Type *type = variable.getValueType();
    auto *copy = new GlobalVariable(*variable.getParent(), type, false, GlobalValue::ExternalLinkage,
                                    Constant::getNullValue(type), symbol, nullptr,
                                    GlobalValue::NotThreadLocal, constant_space, true);
    copy->setAlignment(variable.getAlign());
    convertUsersOfConstantsToInstructions(&variable);
    variable.replaceUsesWithIf(ConstantExpr::getPointerCast(copy, variable.getType()), [](const Use &use) {
        return has_role(wrap(cast<Instruction>(use.getUser())->getFunction()), ROLE_SIMPLE_ENTRY);
    });
    return true;
}

} // namespace

void copy_constants(unit *u) {
    EXPECT(unwrap(u->module)->getTargetTriple().isNVPTX());
    uint64_t room = bank_bytes;
    bool is_tidy = false;
    for (GlobalVariable &global : unwrap(u->module)->globals()) {
        const variable *v = find_variable(u->program, wrap(&global));
        if (!v || !(v->spec.flags & KP_VARIABLE_CONSTANT))
            continue;
        const uint64_t needed = v->spec.size + LLVMGetAlignment(wrap(&global));
        if (needed > room)
            continue;
        if (!is_tidy)
            run_passes(u, "function(sroa)");
        is_tidy = true;
        if (read_from_constant_bank(global, KP_CONSTANT_COPY + Twine(v->spec.offset)))
            room -= needed;
    }
}
