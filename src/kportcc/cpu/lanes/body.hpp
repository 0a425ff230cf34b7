// What the vectoriser knows about a loop before it writes any code.
#ifndef KPORTCC_LANES_BODY_HPP
#define KPORTCC_LANES_BODY_HPP

#include "kportcc/cpu/machine.hpp"
#include "marks.hpp"
#include "prices.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace kport {

using BlockList = llvm::SmallVector<llvm::BasicBlock *, 4>;

// candidates.cpp
bool is_over_threads(const llvm::Loop &loop);
bool is_over_warps(const llvm::Loop &loop);
// Whether it mostly has many vectors' worth of iterations.
bool has_long_runs(const llvm::Loop &loop);
// Whether the vectoriser is to look at the loop.
bool is_candidate(llvm::Loop &loop, const Machine &machine);
void register_analyses(llvm::FunctionAnalysisManager &analyses);

// flow.cpp: the body as a tree of dominators, in the order in which its blocks run.
struct Flow {
    struct Node {
        llvm::BasicBlock *parent = nullptr;
        BlockList children, after_loop; // only the head of an inner loop has the second
        unsigned position = 0, end = 0; // of it and what hangs on it, in `order`
        bool gets_all = false;          // every lane that runs the parent comes here
    };

    Flow(llvm::Loop &candidate, llvm::LoopInfo &all_loops, const llvm::DominatorTree &dominators);
    const Node &operator[](const llvm::BasicBlock *block) const {
        return nodes.find(block)->second;
    }
    llvm::ArrayRef<llvm::BasicBlock *> subtree(const llvm::BasicBlock *block) const {
        return llvm::ArrayRef(order).take_front((*this)[block].end).drop_front((*this)[block].position);
    }
    bool heads_inner_loop(const llvm::BasicBlock *block) const {
        return block != loop.getHeader() && loops.isLoopHeader(block);
    }

    llvm::Loop &loop;
    llvm::LoopInfo &loops;
    BlockList order;

  private:
    llvm::DenseMap<const llvm::BasicBlock *, Node> nodes;
    void number(llvm::BasicBlock *block);
    bool leads_onwards(const llvm::BasicBlock *block) const;
    bool all_arrive(llvm::BasicBlock *block) const;
};

// How a value differs from lane to lane: by a constant stride, or in any way.
struct Shape {
    bool varies = false;
    int64_t stride = 0;
    bool is_guess = false; // the stride is likely, and the code tests it as it runs
    unsigned zeros = 0;    // low bits of the first lane that are known to be zero

    bool is_uniform() const {
        return !varies && !stride && !is_guess;
    }
    bool is_exact() const {
        return !varies && !is_guess;
    }
};

// An operation that keeps a stride only while the lanes of one operand stay within some range.
struct Slope {
    unsigned operand;
    bool is_signed;
    int64_t stride;
    bool is_sure = false;
    uint64_t period = 0; // of a division or a remainder; the greatest number if it is no constant
    bool moves = true;
};

// Which of the lanes that run a block's parent run the block.
enum class Arrival { all, all_or_none, some };

struct Induction {
    llvm::PHINode *phi;
    int64_t step;
};

// A load or a store, and how many bytes it lies after a pointer that its group shares.
struct Field {
    llvm::Instruction *access;
    int64_t offset;
};
// Loads, or stores, of one size in one block, in its order.
using Group = llvm::SmallVector<Field, 4>;
// The bytes from `base + low` up to `base + high`.
struct Span {
    llvm::Value *base;
    int64_t low, high;
};

// One loop that is to get vectors, and what it has besides its blocks.
struct Body {
    Flow flow;
    Machine machine;
    llvm::SmallVector<Induction> inductions = {};
    // Other values that one iteration hands to the next, and what depends on them. They are worked out lane
    // by lane.
    llvm::SmallSetVector<llvm::Instruction *, 8> serial = {};
    llvm::SmallVector<llvm::PHINode *> sums = {}; // that inner loops add to
    // Variables that are still to get a copy for each lane, and whether the copies can be interleaved.
    llvm::MapVector<llvm::AllocaInst *, bool> privates = {};
    std::vector<Group> groups = {};
    llvm::MapVector<const llvm::Instruction *, size_t> group_numbers = {};
    // The groups take for granted that these lie apart, in all iterations.
    llvm::SmallVector<std::pair<Span, Span>> apart = {};
    // Atomic updates of one place, which may wait until the loop ends.
    llvm::SmallVector<llvm::CallInst *> totals = {};
    BlockList own_loops = {}; // inner ones that each lane runs alone
    // Not in a loose copy, where such guesses have failed.
    bool guesses_boldly = true;

    void forget_groups() {
        group_numbers.clear();
        apart.clear();
    }
    const Group *group_of(const llvm::Instruction &access) const {
        const auto *found = group_numbers.find(&access);
        return found == group_numbers.end() ? nullptr : &groups[found->second];
    }
};

// candidates.cpp: fills in the body if lanes can run the loop, which must be in LLVM's simple form.
Obstacle examine(llvm::Loop &loop, llvm::FunctionAnalysisManager &analyses, const Machine &machine,
                 std::optional<Body> &body);
// As code before the loop.
llvm::Value *count_iterations(llvm::Loop &loop, llvm::ScalarEvolution &evolution);

// copy_loop.cpp: a copy that leaves by the same exits, and that nothing leads to yet. Its head comes first.
BlockList copy_loop(llvm::Loop &loop, const char *suffix,
                    llvm::function_ref<llvm::MDNode *(const llvm::Loop &part)> options);

// shapes.cpp
class Shapes {
  public:
    Shapes(const Body &analysed, unsigned lanes);
    Shape operator[](const llvm::Value *value) const;
    std::optional<Slope> slope_of(const llvm::Instruction &i) const;
    // For the head of an inner loop, this tells how lanes come back to it.
    Arrival arrival(const llvm::BasicBlock *block) const {
        return arrivals.lookup(block);
    }
    // Whether lanes may come by different ways, or in different iterations of a loop.
    bool is_join(const llvm::BasicBlock *block) const {
        return joins.contains(block);
    }
    // The block whose lanes it shares.
    const llvm::BasicBlock *leader(const llvm::BasicBlock *block) const {
        return leaders.lookup(block);
    }
    bool is_private(const llvm::Value *pointer) const;

    const Body &body;
    const unsigned width;

  private:
    llvm::DenseMap<const llvm::Value *, Shape> known;
    llvm::DenseMap<const llvm::BasicBlock *, Arrival> arrivals;
    llvm::DenseMap<const llvm::BasicBlock *, const llvm::BasicBlock *> leaders;
    llvm::SmallPtrSet<const llvm::BasicBlock *, 16> joins;
    bool has_changed = true;

    bool branches_alike(const llvm::BasicBlock *block, const llvm::BasicBlock *leader) const;
    void visit(llvm::BasicBlock *block);
    void settle(const llvm::Instruction &i, Shape shape);
    Shape of_phi(const llvm::PHINode &phi) const;
    Shape of_instruction(const llvm::Instruction &i) const;
    std::optional<Shape> linear(const llvm::Instruction &i) const;
    bool is_aligned(Shape shape) const;
    std::optional<Slope> slope_of_choice(const llvm::Instruction &i) const;
    std::optional<Slope> slope_of_part(const llvm::Instruction &i) const;
};

// slopes.cpp
// How far a slope goes from some lane on.
struct Leeway {
    llvm::Value *is_on; // whether that lane is on it at all
    llvm::SmallVector<llvm::Value *, 2> distances =
        {};                       // the operand may move by the least, taken without a sign
    llvm::Value *first = nullptr; // the result in that lane
};
// `first` gives the operands in that lane, which may be off.
Leeway measure_slope(llvm::IRBuilder<> &b, const Shapes &shapes, llvm::Instruction &i, Slope slope,
                     llvm::function_ref<llvm::Value *(llvm::Value *)> first);
// Else its guess fails at a point or two.
bool may_fail_for_long(const llvm::Instruction &i, Slope slope);

// atomics.cpp
void find_totals(Body &body);
// Whether it is an atomic that a vector makes once.
bool lanes_combine(const Shapes &shapes, const llvm::CallInst &call);
bool updates_row(const Shapes &shapes, const llvm::CallInst &call);

// own_loops.cpp
// Whether LLVM's vectoriser would take it, since it goes along arrays.
bool suits_llvm_alone(llvm::Loop &inner, llvm::ScalarEvolution &evolution);
void find_own_loops(Body &body, const Shapes &shapes, llvm::ScalarEvolution &evolution);

// preference.cpp
bool has_little_else(const llvm::Loop &held_back, const llvm::LoopInfo &loops);

// groups.cpp
void find_groups(Body &body, const Shapes &shapes, llvm::ScalarEvolution &evolution,
                 llvm::AAResults &aliases);
// Whether what the groups take for granted holds, as code before the loop.
llvm::Value *test_groups(const Body &body, llvm::ScalarEvolution &evolution);

// cost.cpp
struct Choice {
    unsigned width;
    double scalar_cost, vector_cost; // of one iteration
    unsigned last_width;             // for what is left after the whole vectors
    bool takes_slots;

    bool pays() const {
        return vector_cost < odds::least_gain * scalar_cost;
    }
    // So many iterations cost as much one by one as a vector does under a mask.
    unsigned fewest_masked() const {
        return std::max(1U, static_cast<unsigned>(last_width * vector_cost / scalar_cost));
    }
};
Choice choose_width(const Body &body, llvm::ScalarEvolution &evolution, unsigned fewest, unsigned most);
// Whether the code under a block's mask gains enough without it to get a second copy of that many
// instructions.
bool is_worth_a_copy(const Shapes &shapes, const llvm::BasicBlock *leader, size_t size);

// bill.cpp: as a list in words, which may be empty.
std::string bill_of(const Shapes &shapes);
std::string name_of_callee(const llvm::CallInst &call);

// private.cpp
void find_privates(Body &body);
// For a copy of the loop, so that each still has its variables to itself.
void duplicate_privates(const llvm::Loop &loop, llvm::ValueToValueMapTy &twins);
void give_lanes_their_privates(Body &body, unsigned width);

// carried.cpp: fills in the inductions and the serial part. False if an iteration needs more from the one
// before.
bool find_carried(Body &body, llvm::ScalarEvolution &evolution);
// Moves the serial part to the end of the iteration.
void straighten_carried(Body &body);

// independence.cpp: when several iterations of a loop over elements give the same at once as in turn.
struct Range {
    llvm::Value *low, *high;

    bool operator==(const Range &other) const {
        return low == other.low && high == other.high;
    }
};
struct Independence {
    bool has_many_accesses = false; // more than LLVM would test
    const char *obstacle = nullptr; // for the report
    bool is_only_unproved = false;  // no iteration is known to need another
    llvm::Value *holds = nullptr;   // worked out before the loop
    // Loads that must test their own addresses against what the loop writes. No write comes before them.
    llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<Range, 2>> watched;
    // Those of them that only test, at the start of an iteration, where a later load or store will go. They
    // read nothing, and must be erased once the vector loop is written.
    llvm::SmallPtrSet<llvm::Instruction *, 4> probes;
    double cost = 0; // of the dear tests, as Choice counts
};
Independence test_independence(const Body &body, unsigned width, llvm::ScalarEvolution &evolution,
                               llvm::AAResults &aliases);

// steering.cpp: whether it has changed the function. Outer loops get their turn first.
bool hoist_steering_loads(llvm::Function &f, llvm::FunctionAnalysisManager &analyses,
                          llvm::function_ref<bool(llvm::Loop &)> is_wanted);

// vector_loop.cpp: puts a loop over vectors in front of the loop, or in its place. What is left of the
// iterations runs under a mask if it is `fewest_masked` or more, and else in the plain loop.
void write_vector_loop(const Shapes &shapes, llvm::Value *iterations, const Independence &independence,
                       unsigned fewest_masked, unsigned last_width);

} // namespace kport

#endif
