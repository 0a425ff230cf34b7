// A loop whose end depends on a poll may wait, unless it plainly would end with no other thread running.
#include "polls.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_blocks_tried = 256;

using Instructions = SmallSetVector<Instruction *, 16>;

bool counts_down(const Instruction &counting) {
    const auto *update = dyn_cast<AtomicRMWInst>(&counting);
    return (update ? update->getOperation() == AtomicRMWInst::Sub
                   : calls_atomic_that(counting, is_clearing_atomic)) !=
           match(counting.getOperand(1), m_Negative());
}

bool counts_on(const Instruction &i) {
    const auto *update = dyn_cast<AtomicRMWInst>(&i);
    const bool adds = update ? is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation())
                             : calls_atomic_that(i, is_counting_atomic);
    return adds && !match(i.getOperand(1), m_CombineOr(m_Zero(), m_AnyZeroFP()));
}

template <class V> V *bits_of(V *value) {
    while (isa<BitCastInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst>(value))
        value = cast<Instruction>(value)->getOperand(0);
    return value;
}

// Follows the ways on from a poll whose answer is given, to see whether any goes round the loop again.
class Trial {
  public:
    Trial(const Cycle &around, Instruction &asking, Value *answer, Value *left_there = nullptr)
        : loop(around), poll(asking), content(left_there) {
        known[&poll] = answer;
    }

    bool ends_loop() {
        return leaves_from(poll.getNextNode());
    }

  private:
    const Cycle &loop;
    Instruction &poll;
    Value *content;
    DenseMap<Value *, Value *> known;
    unsigned blocks_tried = 0;

    Value *value_of(Value *value) const {
        return known.lookup_or(value, value);
    }

    Value *work_out(Instruction &i) const {
        if (auto *part = dyn_cast<ExtractValueInst>(&i); part && i.getOperand(0) == &poll)
            return part->getIndices()[0] == 0
                       ? value_of(&poll)
                       : ConstantInt::getBool(i.getType(), value_of(&poll) == poll.getOperand(1));
        if (isa<LoadInst>(i))
            return content && are_alike(address_of(i), address_of(poll)) && i.getType() == content->getType()
                       ? content
                       : nullptr;
        if (const auto implied =
                isa<ICmpInst>(i) ? isImpliedByDomCondition(&i, &poll, i.getDataLayout()) : std::nullopt)
            return ConstantInt::getBool(i.getType(), *implied);
        const auto operands = map_to_vector(i.operands(), [&](Value *operand) { return value_of(operand); });
        // With a NaN such a loop ends on no device.
        if (auto *test = dyn_cast<CmpInst>(&i); test && bits_of(operands[0]) == bits_of(operands[1]))
            return ConstantInt::getBool(i.getType(), test->isFPPredicate()
                                                         ? test->getPredicate() & CmpInst::FCMP_OEQ
                                                         : test->isTrueWhenEqual());
        if (isa<CastInst, FreezeInst>(i) && bits_of<Value>(&i) != &i)
            return operands[0];
        return equal(operands, i.operands(),
                     [](Value *a, const Use &b) { return a->getType() == b->getType(); })
                   ? simplifyInstructionWithOperands(&i, operands, i.getDataLayout())
                   : nullptr;
    }

    bool leaves_from(Instruction *start) {
        BasicBlock *block = start->getParent();
        for (Instruction *i = start; !i->isTerminator(); i = i->getNextNode())
            if (!isa<PHINode, CallInst>(i) && !i->getType()->isVoidTy()) {
                Value *result = work_out(*i);
                known[i] = result ? result : i;
            }
        Instruction *end = block->getTerminator();
        auto *key =
            end->getNumSuccessors() > 1 ? dyn_cast<ConstantInt>(value_of(end->getOperand(0))) : nullptr;
        if (!key)
            return all_of(successors(block), [&](BasicBlock *to) { return leaves_by(block, to); });
        auto *choice = dyn_cast<SwitchInst>(end);
        return leaves_by(block, choice ? choice->findCaseValue(key)->getCaseSuccessor()
                                       : end->getSuccessor(key->isZero()));
    }

    bool leaves_by(BasicBlock *from, BasicBlock *to) {
        if (!loop.contains(to))
            return true;
        if (to == loop.getHeader() || ++blocks_tried > most_blocks_tried)
            return false;
        for (PHINode &phi : to->phis())
            known[&phi] = value_of(phi.getIncomingValueForBlock(from));
        return leaves_from(&to->front());
    }
};

} // namespace

class Judge {
  public:
    Judge(const Polls &function, const Cycle &judged) : f(function), loop(judged) {
        for (BasicBlock *block : loop.blocks())
            for (Instruction &i : *block)
                all.push_back(&i);
        has_fence =
            any_of(all, [&](const Instruction *i) { return isa<FenceInst>(i) || f.calls.fences.from(*i); });
        find_movers();
    }

    Waiting verdict() const {
        SmallVector<Instruction *> steering(
            make_filter_range(find_steering(), [&](Instruction *i) { return polls(*i); }));
        if (steering.empty() || each_iteration_has([&](Instruction &i) { return f.calls.barriers.from(i); }))
            return Waiting::no;
        if (!loop.isReducible())
            return Waiting::likely;
        if (is_counted(steering) || each_iteration_has([&](Instruction &i) { return is_last_attempt(i); }))
            return Waiting::no;
        erase_if(steering, [&](Instruction *poll) { return takes_ticket(*poll); });
        if (!all_of(steering, [&](Instruction *poll) { return moves_on(*poll); }))
            return Waiting::likely;
        return all_of(steering, [&](Instruction *poll) { return needs_nobody(*poll); }) ? Waiting::no
                                                                                        : Waiting::unlikely;
    }

  private:
    const Polls &f;
    const Cycle &loop;
    std::vector<Instruction *> all;
    SmallPtrSet<const Value *, 8> movers;
    bool has_fence;

    Instruction *inside(Value *value) const {
        auto *i = dyn_cast<Instruction>(value);
        return i && loop.contains(i->getParent()) ? i : nullptr;
    }

    bool polls(const Instruction &i) const {
        return is_poll(i) || f.calls.polls.from(i) ||
               (has_fence && isa<LoadInst>(i) && !isa<AllocaInst>(getUnderlyingObject(i.getOperand(0))));
    }

    // All that has a say in when the loop ends: as an operand, by a branch, or through memory.
    Instructions find_steering() const {
        Instructions found;
        auto add = [&](Value *value) {
            if (Instruction *i = inside(value))
                found.insert(i);
        };
        DenseMap<const Value *, SmallVector<Instruction *>> writers;
        for (Instruction *i : all)
            for (Value *operand : i->operands())
                if (operand->getType()->isPointerTy() && i->mayWriteToMemory() && !is_poll(*i))
                    writers[getUnderlyingObject(operand)].push_back(i);
        SmallVector<BasicBlock *> exiting;
        loop.getExitingBlocks(exiting);
        for (BasicBlock *block : exiting)
            add(block->getTerminator());
        for (size_t next = 0; next < found.size(); next++) {
            Instruction *i = found[next];
            for_each(i->operands(), add);
            for_each(f.controllers.lookup(i->getParent()), add);
            if (auto *phi = dyn_cast<PHINode>(i))
                for (BasicBlock *from : phi->blocks())
                    add(from->getTerminator());
            if (isa<LoadInst>(i))
                for_each(std::exchange(writers[getUnderlyingObject(i->getOperand(0))], {}), add);
        }
        return found;
    }

    // Whether no way round the loop avoids all such instructions.
    bool each_iteration_has(function_ref<bool(Instruction &)> wanted) const {
        SmallSetVector<BasicBlock *, 16> open;
        open.insert(loop.getHeader());
        for (size_t next = 0; next < open.size(); next++) {
            if (any_of(*open[next], wanted))
                continue;
            if (is_contained(successors(open[next]), loop.getHeader()))
                return false;
            open.insert_range(
                make_filter_range(successors(open[next]), [&](BasicBlock *to) { return loop.contains(to); }));
        }
        return true;
    }

    // Whether each phi and poll of the loop that the value is worked out from passes the test.
    bool comes_from(Value *value, function_ref<bool(Instruction &)> source) const {
        auto is_source = [&](const Instruction &i) { return isa<PHINode>(i) || polls(i); };
        auto has_parts = [&](const Instruction &i) { return loop.contains(i.getParent()) && !is_source(i); };
        return all_of(parts_of(value, has_parts), [&](Value *part) {
            Instruction *i = inside(part);
            return !i || !is_source(*i) || source(*i);
        });
    }

    bool is_steady(Value *value) const {
        return comes_from(value, [](Instruction &) { return false; });
    }

    bool is_carried(const Value &value) const {
        return isa<PHINode>(value) && cast<PHINode>(value).getParent() == loop.getHeader();
    }

    // Whether the test holds for each value that an iteration may hand to the next.
    bool is_always_given(Value &carried, function_ref<bool(Value *)> test) const {
        SmallSetVector<Value *, 8> given;
        for (const Use &use : cast<PHINode>(carried).incoming_values())
            if (loop.contains(cast<PHINode>(carried).getIncomingBlock(use)))
                given.insert(use);
        for (size_t next = 0; next < given.size(); next++)
            if (auto *join = dyn_cast_or_null<PHINode>(inside(given[next])); join && !is_carried(*join))
                given.insert_range(join->incoming_values());
            else if (given[next] == &carried || !test(given[next]))
                return false;
        return true;
    }

    // The carried values that each iteration changes, whatever its polls say.
    void find_movers() {
        movers.insert_range(make_pointer_range(loop.getHeader()->phis()));
        auto moves = [&](Value *next) {
            return !is_steady(next) &&
                   comes_from(next, [&](Instruction &source) { return movers.contains(&source); });
        };
        for (size_t known = 0; known != movers.size();) {
            known = movers.size();
            for (PHINode &phi : loop.getHeader()->phis())
                if (!is_always_given(phi, moves))
                    movers.erase(&phi);
        }
    }

    bool is_counter(Value &value) const {
        return movers.contains(&value) && is_always_given(value, [](Value *next) {
                   return isa<GetElementPtrInst>(next) || match(next, m_AddLike(m_Value(), m_Value())) ||
                          match(next, m_Sub(m_Value(), m_Value()));
               });
    }

    // Whether a counter must be within its bound for the condition to be `wanted`.
    bool bounds_counter(Value *condition, bool wanted) const {
        Value *left = nullptr, *right = nullptr;
        if (wanted ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                   : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
            return bounds_counter(left, wanted) || bounds_counter(right, wanted);
        return isa<ICmpInst>(condition) &&
               comes_from(condition, [&](Instruction &source) { return movers.contains(&source); }) &&
               !comes_from(condition, [&](Instruction &source) { return !is_counter(source); });
    }

    // A counter that does more than count: a loop that only counts its tries still waits.
    bool has_work_for(PHINode &counter) const {
        SmallSetVector<Value *, 8> counts;
        counts.insert(&counter);
        for (size_t next = 0; next < counts.size(); next++)
            for (User *user : counts[next]->users()) {
                Instruction *i = inside(user);
                if (!i || (isa<ICmpInst>(i) && all_of(i->operands(), [&](Value *side) {
                               return counts.contains(side) || is_steady(side);
                           })))
                    continue;
                if (!isa<PHINode, CastInst, BinaryOperator, GetElementPtrInst>(i))
                    return true;
                counts.insert(i);
            }
        return false;
    }

    // As a search that another thread may call off, or a loop around one.
    bool is_counted(ArrayRef<Instruction *> steering) const {
        auto is_bound = [&](Instruction &i) {
            auto *branch = dyn_cast<BranchInst>(&i);
            return branch && branch->isConditional() &&
                   loop.contains(branch->getSuccessor(0)) != loop.contains(branch->getSuccessor(1)) &&
                   bounds_counter(branch->getCondition(), loop.contains(branch->getSuccessor(0)));
        };
        auto is_in_inner_loop = [&](const Instruction *poll) {
            return any_of(loop.children(),
                          [&](const Cycle *inner) { return inner->contains(poll->getParent()); });
        };
        auto works = [&](PHINode &phi) { return is_counter(phi) && has_work_for(phi); };
        return each_iteration_has(is_bound) &&
               (all_of(steering, is_in_inner_loop) || any_of(loop.getHeader()->phis(), works));
    }

    // Whether it is what the loop last found where the swap goes.
    bool was_seen(Value *expected, const Instruction &swap) const {
        SmallSetVector<Value *, 8> sources;
        sources.insert(bits_of(expected));
        bool has_any = false;
        for (size_t next = 0; next < sources.size(); next++) {
            Instruction *i = inside(sources[next]);
            if (auto *phi = dyn_cast_or_null<PHINode>(i)) {
                for (const Use &use : phi->incoming_values())
                    if (loop.contains(phi->getIncomingBlock(use)))
                        sources.insert(bits_of(use.get()));
            } else if (isa_and_nonnull<SelectInst>(i)) {
                sources.insert(bits_of(i->getOperand(1)));
                sources.insert(bits_of(i->getOperand(2)));
            } else if (isa_and_nonnull<ExtractValueInst>(i)) {
                sources.insert(i->getOperand(0));
            } else if (i && (is_compare_and_swap(*i) || ((isa<LoadInst>(i) || is_poll(*i)) &&
                                                         are_alike(address_of(*i), address_of(swap))))) {
                has_any = true;
            } else {
                return false;
            }
        }
        return has_any;
    }

    // It succeeds unless another thread has just got on, and its success ends the loop.
    bool is_last_attempt(Instruction &i) const {
        if (is_compare_and_swap(i)) {
            Value *expected = i.getOperand(1), *wanted = i.getOperand(2);
            return was_seen(expected, i) &&
                   (Trial(loop, i, expected, wanted).ends_loop() ||
                    (is_steady(wanted) && Trial(loop, i, wanted, wanted).ends_loop()));
        }
        // Old histograms write a tagged count, and read it back.
        return isa<LoadInst>(i) && is_poll(i) && any_of(all, [&](Instruction *store) {
                   return isa<StoreInst>(store) && f.dominators.dominates(store, &i) &&
                          store->getOperand(0)->getType() == i.getType() &&
                          are_alike(address_of(*store), address_of(i)) &&
                          Trial(loop, i, store->getOperand(0), store->getOperand(0)).ends_loop();
               });
    }

    // Whether only a count that has gone back would end the loop, as for a lock that is opened by a reset.
    bool awaits_reset(Instruction &poll) const {
        SmallSetVector<Instruction *, 8> counts;
        counts.insert(&poll);
        for (size_t next = 0; next < counts.size(); next++)
            for (User *user : counts[next]->users()) {
                Instruction *i = inside(user);
                auto *test = dyn_cast_or_null<ICmpInst>(i);
                if (i && (isa<CastInst>(i) || match(i, m_Add(m_Value(), m_Constant()))))
                    counts.insert(i);
                if (!test)
                    continue;
                const auto predicate =
                    test->getOperand(0) == counts[next] ? test->getPredicate() : test->getSwappedPredicate();
                const bool at_last =
                    ICmpInst::isEquality(predicate)
                        ? predicate == ICmpInst::ICMP_NE
                        : (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) != counts_down(poll);
                auto ends_if = [&](bool holds) {
                    return Trial(loop, *test, ConstantInt::getBool(test->getType(), holds)).ends_loop();
                };
                if (ends_if(!at_last) && !ends_if(at_last))
                    return true;
            }
        return false;
    }

    // A semaphore gives back what it took. To add a variable and only test the result may be to add 0.
    bool takes_ticket(Instruction &poll) const {
        return counts_on(poll) && !awaits_reset(poll) &&
               (isa<Constant>(poll.getOperand(1)) ||
                any_of(poll.users(), [&](User *user) { return inside(user) && !isa<CmpInst>(user); })) &&
               none_of(all, [&](Instruction *other) {
                   return other != &poll && !isa<LoadInst>(other) &&
                          (is_poll(*other) || isa<StoreInst>(other)) &&
                          are_alike(address_of(*other), address_of(poll)) &&
                          !(other->isSameOperationAs(&poll) &&
                            equal(drop_begin(other->operands()), drop_begin(poll.operands())));
               });
    }

    // As through a hash table, or up a tree. Where the kernel can open a lock, it may be trying several.
    bool moves_on(Instruction &poll) const {
        auto is_read = [&](Value *next) {
            return !is_steady(next) &&
                   comes_from(next, [&](Instruction &source) { return polls(source) && !counts_on(source); });
        };
        // A table's slots get keys, and locks a constant.
        const bool is_marking = !isa<LoadInst>(poll) && address_of(poll) && !counts_on(poll) &&
                                isa<Constant>(poll.getOperand(is_compare_and_swap(poll) ? 2 : 1));
        const bool may_open =
            f.releases.by_write || is_marking || (isa<LoadInst>(poll) && f.releases.by_update);
        auto stays = [&](Instruction &source) {
            if (!is_carried(source))
                return may_open || !takes_ticket(source);
            return !is_always_given(source, is_read) && (may_open || !movers.contains(&source));
        };
        return address_of(poll) && !f.releases.by_fence && !comes_from(address_of(poll), stays);
    }

    // A loop that moves on may still come back, round a ring or along links. It needs nobody if the rest of
    // the kernel changes nothing that it could look for, if it swaps where its last swap points, or if it
    // climbs a tree whose root points to itself.
    bool needs_nobody(Instruction &poll) const {
        const auto own_swaps = count_if(all, [](const Instruction *i) { return is_compare_and_swap(*i); });
        if (!f.releases.by_write && f.releases.swaps <= size_t(own_swaps) &&
            !(isa<LoadInst>(poll) && f.releases.by_update))
            return true;
        if (is_compare_and_swap(poll))
            return comes_from(address_of(poll),
                              [&](Instruction &source) { return !movers.contains(&source); });
        return isa<LoadInst>(poll) && any_of(loop.getHeader()->phis(), [&](PHINode &node) {
                   return node.getType() == poll.getType() && !movers.contains(&node) &&
                          Trial(loop, poll, &node).ends_loop();
               });
    }
};

bool is_poll(const Instruction &i) {
    if (isa<LoadInst, MemTransferInst>(i))
        return (i.isVolatile() || i.isAtomic()) &&
               !isa<AllocaInst>(getUnderlyingObject(i.getOperand(!isa<LoadInst>(i))));
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(i) || calls_atomic(i);
}

bool is_compare_and_swap(const Instruction &i) {
    return isa<AtomicCmpXchgInst>(i) || calls_atomic_that(i, is_swapping_atomic);
}

void simplify_volatile_copies(Function &draft) {
    run_on(draft, "sroa"); // shows which ends are the thread's own
    for (Instruction &i : make_early_inc_range(instructions(draft))) {
        auto *copy = dyn_cast<MemTransferInst>(&i);
        if (!copy || !copy->isVolatile())
            continue;
        IRBuilder<> b(copy);
        Value *byte = b.CreateLoad(b.getInt8Ty(), copy->getRawSource(), is_poll(i));
        if (isa<AllocaInst>(getUnderlyingObject(copy->getRawDest())))
            b.CreateMemSet(copy->getRawDest(), byte, copy->getLength(), {});
        else
            b.CreateStore(byte, copy->getRawDest(), true);
        copy->eraseFromParent();
    }
}

Value *address_of(const Instruction &i) {
    return isa<CallInst>(i) && !calls_atomic(i) ? nullptr : i.getOperand(isa<StoreInst>(i) ? 1 : 0);
}

bool are_alike(const Value *one, const Value *other, unsigned depth) {
    const auto *a = dyn_cast<Instruction>(bits_of(one)), *b = dyn_cast<Instruction>(bits_of(other));
    if (bits_of(one) == bits_of(other))
        return true;
    return a && b && depth && !isa<PHINode, AllocaInst>(a) && !is_poll(*a) && !is_shuffle(*a) &&
           !is_call_of(*a, {OP_BALLOT, OP_CONVERGED_LANES}) && a->isSameOperationAs(b) &&
           equal(a->operands(), b->operands(),
                 [&](const Use &x, const Use &y) { return are_alike(x, y, depth - 1); });
}

Polls::Polls(Function &f, const Calls &known, Releases possible)
    : calls(known), releases(possible), dominators(f) {
    const PostDominatorTree post_dominators(f);
    for (BasicBlock &block : f)
        for (BasicBlock *way : successors(&block))
            for (const auto *node = post_dominators[way]; node != post_dominators[&block]->getIDom();
                 node = node->getIDom())
                controllers[node->getBlock()].push_back(block.getTerminator());
}

Waiting Polls::judge(const Cycle &loop) const {
    return Judge(*this, loop).verdict();
}

} // namespace kport
