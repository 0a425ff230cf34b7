// LLVM 22.1, AMDGPU: si-fold-operands turns `x | -1` into `x` (llvm 189655). The constant may first appear in
// machine code, as half of a 64-bit value, so no rewriting of the IR is safe.
// The pass leaves alone an instruction with a second result, so each `or` has one while it runs.
#include "shared/list.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

using namespace llvm;

namespace kport {
namespace {

// Of the one function that the pass is working on.
std::vector<Register> second_results;

} // namespace

void guard_ors(MachineFunction &f) {
    for (MachineBasicBlock &block : f)
        for (MachineInstr &i : block) {
            const StringRef name = f.getSubtarget().getInstrInfo()->getName(i.getOpcode());
            if ((name.starts_with("V_OR_B32") || name == "S_OR_B32") &&
                i.getOperand(0).getReg().isVirtual()) {
                second_results.push_back(f.getRegInfo().cloneVirtualRegister(i.getOperand(0).getReg()));
                i.addOperand(MachineOperand::CreateReg(second_results.back(), true, true));
            }
        }
}

void release_ors(MachineFunction &f) {
    for (const Register result : second_results)
        if (MachineOperand *operand = f.getRegInfo().getOneDef(result))
            operand->getParent()->removeOperand(operand->getOperandNo());
    second_results.clear();
}

} // namespace kport
