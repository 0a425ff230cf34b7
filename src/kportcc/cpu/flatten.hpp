#ifndef KPORTCC_CPU_FLATTEN_HPP
#define KPORTCC_CPU_FLATTEN_HPP

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace kport {

// Inlines the helpers that `wanted` calls lead to, while that adds little, and simplifies the function.
void flatten(llvm::Function &f, llvm::function_ref<bool(llvm::CallInst &)> wanted);

// read_arguments.cpp
void read_arguments_in_place(llvm::Function &f);

// relate_addresses.cpp
void relate_addresses(llvm::Function &f);

struct LoopAnalyses {
    llvm::DominatorTree dominators;
    llvm::LoopInfo loops;
    llvm::AssumptionCache assumptions;
    const llvm::TargetLibraryInfoImpl known;
    llvm::TargetLibraryInfo library;
    llvm::ScalarEvolution evolution;

    explicit LoopAnalyses(llvm::Function &f)
        : dominators(f), loops(dominators), assumptions(f), known(f.getParent()->getTargetTriple()),
          library(known), evolution(f, library, assumptions, dominators, loops) {}
};

} // namespace kport

#endif
