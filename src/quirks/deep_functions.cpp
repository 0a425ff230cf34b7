// LLVM 22.1: a dozen passes take time that grows with the square of a function's depth, among them GVN,
// indvars, the analysis of uniformity and the register allocator. We know of no report. A function that
// is far deeper than any ordinary one is cut into pieces, each of which calls the next.
#include "known.h"
#include "kportcc/ir/unit.hpp"

extern "C" {
#include "deep_functions.h"
}

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace {

constexpr unsigned most_depth = 160, piece_depth = 64;
constexpr unsigned shared_space = 3;
constexpr StringLiteral piece_name = "kp_piece";

// A barrier or a warp operation of a GPU. kportcc has brought them all into the entries.
bool must_stay(const Instruction &i) {
    const auto *call = dyn_cast<CallInst>(&i);
    return call && call->isConvergent() && (call->isInlineAsm() || isa<IntrinsicInst>(call));
}

// Each branch on the way to a block makes it deeper. On a GPU, where a call costs more, only those count that
// it lies under.
class Depths {
  public:
    explicit Depths(Function &f) : dominators(f) {
        const bool counts_only_nests = f.getParent()->getTargetTriple().isGPU();
        const PostDominatorTree joins(f);
        cycles.compute(f);
        for (const DomTreeNode *node : depth_first(dominators.getRootNode())) {
            BasicBlock *block = node->getBlock(), *above = parent_of(block);
            const bool is_deeper = above && above->getTerminator()->getNumSuccessors() > 1 &&
                                   !(counts_only_nests && joins.dominates(block, above));
            const unsigned depth = facts.lookup(above).depth + is_deeper;
            facts[block] = {depth, depth, any_of(*block, must_stay)};
            for (const Cycle *loop = cycles.getCycle(block); loop; loop = loop->getParentCycle())
                deepest_in[loop] = std::max(deepest_in.lookup(loop), depth);
            from_the_top.push_back(block);
        }
        for (BasicBlock *block : reverse(drop_begin(from_the_top))) {
            const Facts own = facts.lookup(block);
            Facts &above = facts[parent_of(block)];
            above.deepest = std::max(above.deepest, own.deepest);
            above.must_stay |= own.must_stay;
        }
    }

    unsigned deepest() const {
        return facts.lookup(from_the_top.front()).deepest;
    }

    // The first block of each piece, before those of the pieces that it calls.
    std::vector<BasicBlock *> choose_heads() const {
        std::vector<BasicBlock *> heads;
        DenseMap<const BasicBlock *, unsigned> depth_of_head;
        for (BasicBlock *block : from_the_top) {
            unsigned start = depth_of_head.lookup(parent_of(block));
            if (const unsigned depth = facts.lookup(block).depth;
                depth >= start + piece_depth && is_worth_a_call(block)) {
                heads.push_back(block);
                start = depth;
            }
            depth_of_head[block] = start;
        }
        return heads;
    }

  private:
    struct Facts {
        unsigned depth;
        unsigned deepest; // of all that it dominates
        bool must_stay;   // likewise
    };
    const DominatorTree dominators;
    CycleInfo cycles;
    std::vector<BasicBlock *> from_the_top;
    DenseMap<const BasicBlock *, Facts> facts;
    DenseMap<const Cycle *, unsigned> deepest_in;

    BasicBlock *parent_of(const BasicBlock *block) const {
        const DomTreeNode *parent = dominators.getNode(block)->getIDom();
        return parent ? parent->getBlock() : nullptr;
    }

    // A short loop stays whole, whatever follows it.
    bool is_worth_a_call(const BasicBlock *head) const {
        const Facts own = facts.lookup(head);
        const Cycle *loop = cycles.getCycle(head);
        const unsigned end = loop ? std::min(own.deepest, deepest_in.lookup(loop)) : own.deepest;
        return !own.must_stay && end >= own.depth + piece_depth / 2;
    }
};

std::vector<AllocaInst *> variables_used_under(ArrayRef<BasicBlock *> heads, Function &f) {
    const DominatorTree dominators(f);
    SmallPtrSet<const BasicBlock *, 32> under;
    for (const BasicBlock *head : heads)
        if (!under.contains(head))
            for (const DomTreeNode *node : depth_first(dominators.getNode(head)))
                under.insert(node->getBlock());
    auto is_under = [&](const User *user) { return under.contains(cast<Instruction>(user)->getParent()); };
    std::vector<AllocaInst *> found;
    for (Instruction &i : f.front())
        if (auto *variable = dyn_cast<AllocaInst>(&i);
            variable && variable->isStaticAlloca() && any_of(variable->users(), is_under))
            found.push_back(variable);
    return found;
}

// Else each piece would hand on the address of every variable that a later one uses.
void pool(ArrayRef<AllocaInst *> variables, Function &f) {
    IRBuilder<> b(&f.front().front());
    AllocaInst *all = b.CreateAlloca(b.getInt8Ty());
    uint64_t bytes = 0;
    for (AllocaInst *variable : variables) {
        all->setAlignment(std::max(all->getAlign(), variable->getAlign()));
        bytes = alignTo(bytes, variable->getAlign());
        while (!variable->use_empty()) {
            const Use &use = *variable->use_begin();
            auto *user = cast<Instruction>(use.getUser());
            if (isa<LifetimeIntrinsic>(user)) {
                user->eraseFromParent();
                continue;
            }
            // A phi may name a block twice, and must have one value for it.
            auto *phi = dyn_cast<PHINode>(user);
            b.SetInsertPoint(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
            Value *part = b.CreateInBoundsPtrAdd(all, b.getInt64(bytes));
            if (phi)
                phi->setIncomingValueForBlock(b.GetInsertBlock(), part);
            else
                user->replaceUsesOfWith(variable, part);
        }
        bytes += variable->getAllocationSize(f.getDataLayout()).value_or(TypeSize::getZero());
        variable->eraseFromParent();
    }
    all->setAllocatedType(ArrayType::get(b.getInt8Ty(), bytes));
}

// AMD's back end would give an array that a function names a place in other kernels too. So the pieces get
// its address as an argument. The optimiser removes the copies that this makes for that.
void copy_shared_addresses(Function &f) {
    for (GlobalVariable &array : f.getParent()->globals()) {
        if (array.getAddressSpace() != shared_space)
            continue;
        convertUsersOfConstantsToInstructions(&array, &f);
        auto *copy = new FreezeInst(&array, "", f.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        array.replaceUsesWithIf(copy, [&](const Use &use) {
            const auto *user = dyn_cast<Instruction>(use.getUser());
            return user && user->getFunction() == &f && user->getParent() != copy->getParent();
        });
    }
}

Function *extract_from(BasicBlock *head) {
    Function &f = *head->getParent();
    SmallVector<BasicBlock *> blocks;
    DominatorTree(f).getDescendants(head, blocks);
    return CodeExtractor(blocks).extractCodeRegion(CodeExtractorAnalysisCache(f));
}

void cut(Function &f, LLVMTargetMachineRef machine) {
    // What is in memory now would stay there.
    kport::run_on(f, "sroa,simplifycfg,adce");
    // Not for NVPTX, where the optimiser would put a constant table in place of a variable, under the cast.
    const bool is_for_amd = f.getParent()->getTargetTriple().isAMDGPU();
    if (is_for_amd) {
        kport::run_on(f, "infer-address-spaces", machine);
        copy_shared_addresses(f);
    }
    const std::vector<BasicBlock *> heads = Depths(f).choose_heads();
    pool(variables_used_under(heads, f), f);
    for (BasicBlock *head : reverse(heads))
        if (Function *piece = extract_from(head)) {
            piece->setName(piece_name);
            piece->setLinkage(is_for_amd ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
            piece->removeFnAttr(Attribute::AlwaysInline);
            piece->addFnAttr(Attribute::NoInline);
        }
}

} // namespace

void cut_into_pieces(unit *u) {
    if (!quirk_is_on("deep_functions") || (is_host(u->family) && !u->program->options.level))
        return;
    EXPECT(u->machine);
    std::vector<Function *> deep;
    for (Function &f : *unwrap(u->module))
        if (f.size() > most_depth && Depths(f).deepest() > most_depth)
            deep.push_back(&f);
    for (Function *f : deep)
        cut(*f, u->machine);
}

// AMD's pieces were external, or the optimiser would have put the names of shared arrays back into them.
void hide_pieces(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (is_piece(wrap(&f)))
            f.setLinkage(GlobalValue::InternalLinkage);
}

bool is_piece(LLVMValueRef function) {
    return unwrap(function)->getName().starts_with(piece_name);
}
