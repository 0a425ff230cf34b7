// LLVM 22.1, AMDGPU on gfx11: where si-fix-sgpr-copies moves a phi of 16 bits to a vector register, it gives
// all 32 bits as one half of a pair. The search for dead lanes then drops a load that feeds the phi. We know
// of no report. The pair gets the register's lower half.
#include "shared/list.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

using namespace llvm;

namespace kport {
namespace {

unsigned lower_half(const TargetRegisterInfo &known) {
    unsigned index = 1;
    while (StringRef(known.getSubRegIndexName(index)) != "lo16")
        index++;
    return index;
}

} // namespace

void trim_oversized_halves(MachineFunction &f) {
    const TargetRegisterInfo &known = *f.getSubtarget().getRegisterInfo();
    for (MachineBasicBlock &block : f)
        for (MachineInstr &i : block)
            for (unsigned at = 1; i.isRegSequence() && at < i.getNumOperands(); at += 2) {
                MachineOperand &part = i.getOperand(at);
                if (!part.getReg().isVirtual() || part.getSubReg() ||
                    known.getSubRegIdxSize(unsigned(i.getOperand(at + 1).getImm())) != 16)
                    continue;
                if (StringRef(known.getRegClassName(f.getRegInfo().getRegClass(part.getReg())))
                        .starts_with("VGPR_32"))
                    part.setSubReg(lower_half(known));
            }
}

} // namespace kport
