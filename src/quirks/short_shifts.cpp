// LLVM 22.1, AMDGPU before gfx11: si-peephole-sdwa folds a 16-bit arithmetic shift by 8 into its user, which
// then has the sign in all 32 bits, where the shift left zeros (llvm 198491).
// It cannot fold the shift into a copy, so the result goes through one. Later passes drop that.
#include "shared/list.hpp"

#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

using namespace llvm;

namespace kport {

void copy_short_shifts(MachineFunction &f) {
    const TargetInstrInfo &known = *f.getSubtarget().getInstrInfo();
    for (MachineBasicBlock &block : f)
        for (MachineInstr &i : block) {
            if (!known.getName(i.getOpcode()).starts_with("V_ASHRREV_I16_e"))
                continue;
            const Register result = i.getOperand(0).getReg(),
                           shifted = f.getRegInfo().cloneVirtualRegister(result);
            i.getOperand(0).setReg(shifted);
            BuildMI(block, std::next(i.getIterator()), i.getDebugLoc(), known.get(TargetOpcode::COPY), result)
                .addReg(shifted);
        }
}

} // namespace kport
