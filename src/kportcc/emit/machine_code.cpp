// AMD's si-fold-operands turns `x | -1` into `x`. The constant may first appear in machine code, as half of a
// 64-bit value, so no rewriting of the IR is safe. The pass leaves alone an instruction with a second result,
// and each `or` has one while it runs.
#include "machine_code.h"
#include "quirks/list.hpp"
#include "quirks/slow_passes.hpp"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

using MachineStep = std::function<void(MachineFunction &)>;

class StepPass : public MachineFunctionPass {
    static inline char id;
    MachineStep step;

    void getAnalysisUsage(AnalysisUsage &usage) const override {
        usage.setPreservesAll();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(MachineFunction &f) override {
        step(f);
        return true;
    }

  public:
    explicit StepPass(MachineStep what) : MachineFunctionPass(id), step(std::move(what)) {}
};

class RewritePass : public FunctionPass {
    static inline char id;
    kport::Rewrite *rewrite;

    void getAnalysisUsage(AnalysisUsage &usage) const override {
        usage.setPreservesCFG();
    }

    bool runOnFunction(Function &f) override {
        return rewrite(f);
    }

  public:
    explicit RewritePass(kport::Rewrite *what) : FunctionPass(id), rewrite(what) {}
};

void note_frame(MachineFunction &f) {
    f.getFunction().addFnAttr(FRAME_BYTES, std::to_string(f.getFrameInfo().getStackSize()));
}

class GuardedPasses : public legacy::PassManager {
    SmallVector<Register> second_results;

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

    void remove_guards(MachineFunction &f) {
        for (const Register result : second_results)
            if (MachineOperand *operand = f.getRegInfo().getOneDef(result))
                operand->getParent()->removeOperand(operand->getOperandNo());
        second_results.clear();
    }

    void add(Pass *pass) override {
        const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
        const StringRef name = info ? info->getPassArgument() : "";
        for (const kport::BackEndQuirk &quirk : kport::back_end_quirks()) {
            if (quirk.pass == name && quirk.before)
                PassManager::add(new RewritePass(quirk.before));
            if (quirk.pass == name && quirk.before_on_code)
                PassManager::add(new StepPass(quirk.before_on_code));
        }
        const bool folds = name == "si-fold-operands";
        if (folds)
            PassManager::add(new StepPass([this](MachineFunction &f) { guard_ors(f); }));
        PassManager::add(pass);
        if (folds)
            PassManager::add(new StepPass([this](MachineFunction &f) { remove_guards(f); }));
        if (name == "prologepilog")
            PassManager::add(new StepPass(note_frame));
    }
};

} // namespace

LLVMMemoryBufferRef generate_code(LLVMModuleRef module, LLVMTargetMachineRef machine,
                                  LLVMCodeGenFileType type) {
    auto &target = *reinterpret_cast<TargetMachine *>(machine);
    SmallVector<char, 0> code;
    raw_svector_ostream out(code);
    GuardedPasses passes;
    unwrap(module)->setDataLayout(target.createDataLayout());
    if (target.addPassesToEmitFile(passes, out, nullptr,
                                   type == LLVMAssemblyFile ? CodeGenFileType::AssemblyFile
                                                            : CodeGenFileType::ObjectFile))
        return nullptr;
    kport::SlowPassGate gate(*unwrap(module));
    passes.run(*unwrap(module));
    return wrap(new SmallVectorMemoryBuffer(std::move(code)));
}
