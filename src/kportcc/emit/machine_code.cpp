#include "machine_code.h"
#include "quirks/shared/list.hpp"
#include "quirks/slow_passes.hpp"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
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
    void add(Pass *pass) override {
        const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
        const StringRef name = info ? info->getPassArgument() : "";
        for (const kport::BackEndQuirk &quirk : kport::back_end_quirks()) {
            if (quirk.pass == name && quirk.before)
                PassManager::add(new RewritePass(quirk.before));
            if (quirk.pass == name && quirk.before_on_code)
                PassManager::add(new StepPass(quirk.before_on_code));
        }
        PassManager::add(pass);
        for (const kport::BackEndQuirk &quirk : kport::back_end_quirks())
            if (quirk.pass == name && quirk.after_on_code)
                PassManager::add(new StepPass(quirk.after_on_code));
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
