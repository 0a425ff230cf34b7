// Blocks run in one fixed order, and each is skipped if no lane has come to it. Since the order follows the
// tree of dominators, a value is there wherever the original was.
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t longest_harmless_block = 12;

size_t size_of(ArrayRef<BasicBlock *> blocks) {
    size_t size = 0;
    for (const BasicBlock *block : blocks)
        size += block->size();
    return size;
}

} // namespace

Writer::Writer(const Shapes &analysed, const Independence &tests, BasicBlock *retreat)
    : b(retreat->getContext()), shapes(analysed), flow(analysed.body.flow), machine(analysed.body.machine),
      width(analysed.width), independence(tests), scalar_loop(retreat), function(*retreat->getParent()),
      mask_type(wide(b.getInt1Ty())), room_for_copies(std::min<size_t>(2 * size_of(flow.order), 1000)) {
    for (BasicBlock *block : drop_begin(flow.order)) {
        if (shapes.arrival(block) != Arrival::all)
            gates[block] = {new_variable(b.getInt1Ty(), label(block) + ".everyone"),
                            new_variable(mask_type, label(block) + ".mask")};
        for (const PHINode &phi : block->phis()) {
            const Shape shape = shapes[&phi];
            variables[&phi] = {
                shape.varies ? nullptr : new_variable(phi.getType(), phi.getName() + ".first"),
                shape.is_guess ? new_variable(b.getInt1Ty(), phi.getName() + ".holds") : nullptr,
                shape.is_exact() ? nullptr : new_variable(wide(phi.getType()), phi.getName() + ".all")};
        }
    }
}

// What the blocks that stand for this one are named after.
std::string Writer::label(const BasicBlock *block) const {
    return block->hasName() ? block->getName().str() : "block" + std::to_string(flow[block].position);
}

bool Writer::makes_room_for_two() {
    const size_t size = size_of(flow.order);
    const bool has_room = size <= room_for_copies &&
                          (has_long_runs(flow.loop) || is_worth_a_copy(shapes, flow.loop.getHeader(), size));
    room_for_copies -= has_room ? size : 0;
    return has_two_bodies = has_room;
}

void Writer::write_body(Value *iterations_left) {
    const SaveAndRestore rare(is_in_rare_copy, iterations_left && has_two_bodies);
    write_block(flow.loop.getHeader(), iterations_left ? first_lanes(iterations_left) : nullptr);
}

void Writer::close_gate(BasicBlock *block) {
    if (const Gate gate = gates.lookup(block); gate.everyone) {
        b.CreateStore(b.getFalse(), gate.everyone);
        b.CreateStore(Constant::getNullValue(mask_type), gate.some);
    }
    if (flow.heads_inner_loop(block))
        return;
    // So that the first lanes to come need no blend.
    for (const PHINode &phi : block->phis())
        for (Value *variable : {variables[&phi].first, variables[&phi].holds, variables[&phi].all})
            if (variable)
                b.CreateStore(PoisonValue::get(cast<AllocaInst>(variable)->getAllocatedType()), variable);
}

void Writer::enter(BasicBlock *block, Mask mask) {
    if (flow.heads_inner_loop(block) || shapes.arrival(block) == Arrival::all)
        write_tree(block, mask);
    else if (shapes.arrival(block) == Arrival::all_or_none)
        branch(label(block) + ".taken", b.CreateLoad(b.getInt1Ty(), gates[block].everyone),
               [&] { write_tree(block, mask); });
    else
        write_gated(block, !is_harmless(block), [&](Mask own) { write_tree(block, own); });
}

void Writer::write_gated(BasicBlock *block, bool may_be_empty, function_ref<void(Mask)> write) {
    Value *everyone = b.CreateLoad(b.getInt1Ty(), gates[block].everyone);
    write_masked(block, everyone, b.CreateLoad(mask_type, gates[block].some), may_be_empty, write);
}

void Writer::write_masked(BasicBlock *block, Value *everyone, Mask some, bool may_be_empty,
                          function_ref<void(Mask)> write) {
    auto write_some = [&] {
        if (may_be_empty)
            branch(label(block) + ".any_on", any(some), [&] { write(some); });
        else
            write(some);
    };
    const size_t size = size_of(flow.heads_inner_loop(block) ? flow.loops.getLoopFor(block)->getBlocks()
                                                             : flow.subtree(block));
    if (is_in_rare_copy || size > room_for_copies || !is_worth_a_copy(shapes, block, size)) {
        some = b.CreateSelect(everyone, booleans(nullptr), some);
        write_some();
        return;
    }
    room_for_copies -= size;
    auto write_rare_copy = [&] {
        const SaveAndRestore rare(is_in_rare_copy, true);
        write_some();
    };
    branch(
        label(block) + ".all_on",
        choose(
            label(block) + ".unparted", everyone, [&] { return b.getTrue(); }, [&] { return all(some); }),
        [&] { write(nullptr); }, write_rare_copy, true);
}

// Running it for no lane costs less than the test would.
bool Writer::is_harmless(BasicBlock *block) const {
    return flow.subtree(block).size() == 1 && block->size() <= longest_harmless_block &&
           all_of(successors(block), [&](const BasicBlock *to) { return shapes.is_join(to); }) &&
           all_of(*block,
                  [](const Instruction &i) {
                      return i.isTerminator() || isa<PHINode>(i) ||
                             (!isa<LoadInst, CallInst>(i) && isSafeToSpeculativelyExecute(&i));
                  }) &&
           block->getSingleSuccessor() && block->phis().empty();
}

void Writer::write_tree(BasicBlock *block, Mask mask) {
    if (!flow.heads_inner_loop(block)) {
        write_block(block, mask);
        return;
    }
    for (BasicBlock *after : flow[block].after_loop)
        close_gate(after);
    if (is_contained(shapes.body.own_loops, block))
        write_own_loop(block, mask);
    else
        write_loop(block, mask);
    for (BasicBlock *after : flow[block].after_loop)
        enter(after, mask);
}

// A lane that has left goes on computing, with no effect, so only what it takes along needs a blend.
void Writer::write_loop(BasicBlock *head, Mask mask) {
    BasicBlock *top = new_block(label(head) + ".loop");
    b.CreateBr(top);
    b.SetInsertPoint(top);
    auto write_iteration = [&](Mask own) {
        close_gate(head);
        write_block(head, own);
    };
    const bool lanes_part = shapes.arrival(head) == Arrival::some;
    if (lanes_part)
        write_gated(head, false, write_iteration);
    else
        write_iteration(mask);
    Value *goes_on = b.CreateLoad(b.getInt1Ty(), gates[head].everyone);
    if (lanes_part)
        goes_on = choose(
            label(head) + ".unparted", goes_on, [&] { return b.getTrue(); },
            [&] { return any(b.CreateLoad(mask_type, gates[head].some)); });
    BasicBlock *after = new_block(label(head) + ".loop.end");
    b.CreateCondBr(goes_on, top, after)->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
    b.SetInsertPoint(after);
}

void Writer::write_block(BasicBlock *block, Mask mask) {
    auto load = [&](Value *from) -> Value * {
        return from ? b.CreateLoad(cast<AllocaInst>(from)->getAllocatedType(), from) : nullptr;
    };
    for (const PHINode &phi : block->phis())
        if (auto own = variables.find(&phi); own != variables.end())
            values[&phi] = {load(own->second.first), load(own->second.holds), load(own->second.all)};
    for (Instruction &i : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator()))
        if (!shapes.body.serial.contains(&i) && (!is_hint(i) || is_prefetch(i)))
            write(i, mask);
    if (block == flow.loop.getLoopLatch())
        return;
    for (BasicBlock *child : flow[block].children)
        close_gate(child);
    write_edges(*block->getTerminator(), mask);
    for (BasicBlock *child : flow[block].children)
        enter(child, mask);
}

void Writer::write_edges(Instruction &end, Mask mask) {
    for (BasicBlock *to : SmallSetVector<BasicBlock *, 4>(succ_begin(&end), succ_end(&end)))
        bring_values(end.getParent(), to, mask);
    if (end.getNumSuccessors() == 1) {
        take_edge(end.getSuccessor(0), {mask, b.getTrue()});
        return;
    }
    auto take_all = [&](Value *key) {
        MapVector<BasicBlock *, Value *> tests;
        auto add = [&](BasicBlock *to, Value *test) {
            tests[to] = tests[to] ? b.CreateOr(tests[to], test) : test;
        };
        const bool is_vector = key->getType()->isVectorTy();

        Value *is_named = key;
        if (auto *choice = dyn_cast<SwitchInst>(&end)) {
            is_named = Constant::getNullValue(CmpInst::makeCmpResultType(key->getType()));
            for (auto label : choice->cases()) {
                Value *test =
                    b.CreateICmpEQ(key, ConstantInt::get(key->getType(), label.getCaseValue()->getValue()));
                add(label.getCaseSuccessor(), test);
                is_named = b.CreateOr(is_named, test);
            }
        } else {
            add(end.getSuccessor(0), key);
        }
        add(end.getSuccessor(isa<SwitchInst>(end) ? 0 : 1), b.CreateNot(is_named));
        for (auto [to, test] : tests)
            take_edge(to, is_vector ? Edge{narrow(mask, test), b.getTrue()} : Edge{mask, test});
    };
    Value *key = end.getOperand(0);
    const Shape shape = shapes[key];
    if (shape.varies || shape.stride)
        take_all(vector(key));
    else if (shape.is_guess)
        branch("guess", holds(key), [&] { take_all(first(key)); }, [&] { take_all(afresh(key)); }, true);
    else
        take_all(first(key));
}

// Every lane of the block brings its values. One that goes elsewhere brings others if it comes after all.
void Writer::bring_values(BasicBlock *from, BasicBlock *to, Mask mask) {
    for (const PHINode &phi : to->phis()) {
        Value *brought = phi.getIncomingValueForBlock(from);
        const Lanes own = variables.lookup(&phi);
        if (own.first)
            b.CreateStore(first(brought), own.first);
        if (own.holds)
            b.CreateStore(holds(brought), own.holds);
        if (own.all)
            b.CreateStore(blend(shapes.is_join(to) ? mask : nullptr, vector(brought),
                                b.CreateLoad(wide(phi.getType()), own.all)),
                          own.all);
    }
}

void Writer::take_edge(BasicBlock *to, Edge edge) {
    const Gate gate = gates.lookup(to);
    if (!gate.everyone)
        return;
    if (!edge.mask || shapes.arrival(to) == Arrival::all_or_none) {
        b.CreateStore(b.CreateOr(b.CreateLoad(b.getInt1Ty(), gate.everyone), edge.is_taken), gate.everyone);
        return;
    }
    Mask coming = b.CreateSelect(edge.is_taken, edge.mask, Constant::getNullValue(mask_type));
    b.CreateStore(b.CreateOr(b.CreateLoad(mask_type, gate.some), coming), gate.some);
}

} // namespace kport
