// Orders the blocks so that each comes after all that lead to it, and the blocks of an inner loop together.
#include "body.hpp"

#include <llvm/Analysis/LoopIterator.h>

using namespace llvm;

namespace kport {

Flow::Flow(Loop &candidate, LoopInfo &all_loops, const DominatorTree &dominators)
    : loop(candidate), loops(all_loops) {
    LoopBlocksRPO blocks(&loop);
    blocks.perform(&loops);
    nodes[loop.getHeader()].gets_all = true;
    for (BasicBlock *block : drop_begin(blocks)) {
        BasicBlock *parent = dominators[block]->getIDom()->getBlock();
        const Loop *left = nullptr;
        for (const Loop *around = loops.getLoopFor(parent); !around->contains(block);
             around = around->getParentLoop())
            left = around;
        parent = nodes[block].parent = left ? left->getHeader() : parent;
        (left ? nodes[parent].after_loop : nodes[parent].children).push_back(block);
    }
    number(loop.getHeader());
    EXPECT(order.size() == loop.getNumBlocks() && order.back() == loop.getLoopLatch());
    EXPECT(all_of(drop_end(order), [&](const BasicBlock *block) { return leads_onwards(block); }));
    for (BasicBlock *block : drop_begin(order))
        nodes[block].gets_all = all_arrive(block);
}

void Flow::number(BasicBlock *block) {
    Node &node = nodes[block];
    node.position = static_cast<unsigned>(order.size());
    order.push_back(block);
    for (BasicBlock *child : concat<BasicBlock *>(node.children, node.after_loop))
        number(child);
    node.end = static_cast<unsigned>(order.size());
}

// Or back to the head of an inner loop. So no lane comes to a block that has had its turn.
bool Flow::leads_onwards(const BasicBlock *block) const {
    return all_of(successors(block), [&](const BasicBlock *to) {
        return loop.contains(to) && ((*this)[to].position > (*this)[block].position ||
                                     (heads_inner_loop(to) && loops.getLoopFor(to)->contains(block)));
    });
}

// No way from the parent leads past the block, or around a loop that holds both.
bool Flow::all_arrive(BasicBlock *block) const {
    BasicBlock *parent = (*this)[block].parent;
    const unsigned first = (*this)[parent].position + !is_contained((*this)[parent].after_loop, block);
    SmallSetVector<BasicBlock *, 16> reached;
    reached.insert(parent);
    for (size_t next = 0; next < reached.size(); next++)
        for (BasicBlock *to : successors(reached[next])) {
            if (!loop.contains(to) || (*this)[to].position < first ||
                (*this)[to].position > (*this)[block].position)
                return false;
            if (to != block)
                reached.insert(to);
        }
    return true;
}

} // namespace kport
