// Runs LLVM's optimiser, with the quirks around its passes.
#include "list.hpp"
#include "quirks/quirks.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

using namespace llvm;

namespace kport {
namespace {

struct OwnPass : PassInfoMixin<OwnPass> {
    function_pass *rewrite;

    PreservedAnalyses run(Function &f, FunctionAnalysisManager &) const {
        return rewrite(wrap(&f)) ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
};

class Optimiser {
    LoopAnalysisManager of_loops;
    FunctionAnalysisManager of_functions;
    CGSCCAnalysisManager of_cycles;
    ModuleAnalysisManager of_modules;
    PassInstrumentationCallbacks callbacks;
    StandardInstrumentations usual;
    PassBuilder builder;

    bool apply(AnalysedRewrite *OptimiserQuirk::*when, StringRef pass, const Any &code) {
        const auto *const *function = any_cast<const Function *>(&code);
        bool is_so = false;
        for (const OptimiserQuirk &quirk : optimiser_quirks()) {
            if (!function || quirk.pass != pass || !(quirk.*when))
                continue;
            auto &f = const_cast<Function &>(**function);
            if (!(quirk.*when)(f, of_functions))
                continue;
            is_so = true;
            of_functions.invalidate(f, PreservedAnalyses::allInSet<CFGAnalyses>());
        }
        return is_so;
    }

  public:
    Optimiser(LLVMContext &context, TargetMachine *machine, const PipelineTuningOptions &tuning)
        : usual(context, false), builder(machine, tuning, std::nullopt, &callbacks) {
        builder.registerLoopAnalyses(of_loops);
        builder.registerFunctionAnalyses(of_functions);
        builder.registerCGSCCAnalyses(of_cycles);
        builder.registerModuleAnalyses(of_modules);
        builder.crossRegisterProxies(of_loops, of_functions, of_cycles, of_modules);
        usual.registerCallbacks(callbacks, &of_modules);
        callbacks.registerShouldRunOptionalPassCallback([this](StringRef pass, const Any &code) {
            return !apply(&OptimiserQuirk::is_skipped, pass, code);
        });
        callbacks.registerBeforeNonSkippedPassCallback(
            [this](StringRef pass, const Any &code) { apply(&OptimiserQuirk::before, pass, code); });
        callbacks.registerAfterPassCallback(
            [this](StringRef pass, const Any &code, const PreservedAnalyses &) {
                apply(&OptimiserQuirk::after, pass, code);
            });
    }

    void run(Module &module, StringRef passes, function_pass *before_vectors) {
        if (before_vectors)
            builder.registerVectorizerStartEPCallback([=](FunctionPassManager &next, OptimizationLevel) {
                next.addPass(OwnPass{{}, before_vectors});
            });
        ModulePassManager manager;
        cantFail(builder.parsePassPipeline(manager, passes));
        manager.run(module, of_modules);
    }

    void run_alone(Module &module, const OptimiserQuirk &quirk) {
        for (Function &f : module)
            for (AnalysedRewrite *rewrite : {quirk.before, quirk.after})
                if (rewrite && !f.isDeclaration())
                    rewrite(f, of_functions);
    }
};

} // namespace

void apply_alone(const OptimiserQuirk &quirk, Module &module) {
    Optimiser(module.getContext(), nullptr, {}).run_alone(module, quirk);
}

} // namespace kport

void optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, int level, function_pass *before_vectors) {
    PipelineTuningOptions tuning;
    tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization =
        before_vectors && level > 1;
    kport::Optimiser(unwrap(module)->getContext(), reinterpret_cast<TargetMachine *>(machine), tuning)
        .run(*unwrap(module), "globaldce,default<O" + std::to_string(level) + ">",
             tuning.LoopVectorization ? before_vectors : nullptr);
}
