// LLVM 22.1, AMDGPU: the back end keeps a mask for each case of a switch that may yet join another, through
// all the blocks between. So its time and its code grow with the square of the meetings of a kernel in
// rounds. We know of no report. Each block where cases join becomes a case, which they reach through the
// switch.
#include "shared/gpu.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

std::vector<AllocaInst *> kport::part_cases(SwitchInst &resume, BasicBlock *paused, Pauses &pauses) {
    constexpr unsigned most_joined_cases = 16;
    if (!quirk_is_on("joined_cases") || resume.getNumCases() <= most_joined_cases)
        return {};
    auto *way_back = cast<LoadInst>(resume.getCondition());
    BasicBlock *head = resume.getParent()->splitBasicBlock(way_back);
    const DominatorTree dominators(*head->getParent());
    std::vector<AllocaInst *> variables;
    for (const DomTreeNode *node : dominators[head]->children()) {
        BasicBlock *join = node->getBlock();
        if (join == paused || is_contained(predecessors(join), head))
            continue;
        for (PHINode &phi : make_early_inc_range(join->phis()))
            variables.push_back(DemotePHIToStack(&phi));
        ConstantInt *number =
            ConstantInt::get(cast<IntegerType>(resume.getCondition()->getType()), resume.getNumCases() + 1);
        for (BasicBlock *from : pauses[join] = to_vector<1>(predecessors(join)))
            if (!dominators.dominates(join, from)) {
                IRBuilder<> b(BasicBlock::Create(join->getContext(), "", join->getParent(), join));
                b.CreateStore(number, way_back->getPointerOperand());
                b.CreateBr(head);
                from->getTerminator()->replaceSuccessorWith(join, b.GetInsertBlock());
            }
        resume.addCase(number, join);
    }
    erase(variables, nullptr);
    return variables;
}
