// What the steps of the splitter share.
#ifndef KPORTCC_SPLIT_BLOCK_HPP
#define KPORTCC_SPLIT_BLOCK_HPP

#include "kportcc/cpu/lanes/marks.hpp"
#include "kportcc/ir/blocks.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace kport {

constexpr unsigned most_threads = 1024;

// How the threads of a block lie.
struct Rows {
    unsigned rank, warp_size;
    bool is_usual; // they are whole warps, and worth vectors
    bool are_joined = false;
    // The kernel goes by elements, and mostly gets blocks of one thread. So its code for many is kept short.
    bool are_rare = false;
};

struct Outcome {
    Obstacle obstacle; // if there is one, the function is of no further use
    bool takes_rounds = false, sweeps = false, pools_slots = false;
};

// The blocks after `start` that only some threads may run. There is no other way in, and all meet at `join`.
struct Detour {
    llvm::BasicBlock *start, *join;
    Blocks inside;
};

// What may differ between the threads of a block. All else is uniform.
struct Divergence {
    llvm::SmallPtrSet<const llvm::Value *, 32> values;
    llvm::MapVector<llvm::BasicBlock *, Detour> detours; // by their start; none lies inside another
    llvm::Instruction *endless = nullptr;                // a branch after which threads may never meet
    bool parts_before_barrier = false;                   // a detour has one

    bool varies(const llvm::Value *value) const {
        return values.contains(value);
    }
};

// Code with no barrier and no uniform branch, which becomes one loop over the threads.
struct Stretch {
    Blocks blocks;
    Blocks common; // those that every thread runs, in order
};

inline llvm::Argument *thread_index(llvm::Function &f, unsigned axis) {
    return f.getArg(static_cast<unsigned>(f.arg_size()) - 3 + axis);
}

inline llvm::Argument *thread_count(llvm::Function &f, unsigned axis) {
    return f.getArg(static_cast<unsigned>(f.arg_size()) - 6 + axis);
}

// The code of a kernel without barriers is told its block's index and size as well.
inline bool knows_its_block(const llvm::Function &f) {
    return f.arg_size() == 15;
}

inline llvm::Argument *block_size(llvm::Function &f, unsigned axis) {
    return f.getArg(static_cast<unsigned>(f.arg_size()) - 9 + axis);
}

inline llvm::Argument *block_index(llvm::Function &f, unsigned axis) {
    return f.getArg(static_cast<unsigned>(f.arg_size()) - 12 + axis);
}

inline bool is_barrier(const llvm::Instruction &i) {
    return is_call_of(i, OP_SPLIT_BARRIER);
}

inline llvm::CallInst *add_barrier(llvm::IRBuilder<> &b) {
    return b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(
                            facts_of(OP_SPLIT_BARRIER)->symbol, b.getVoidTy(), b.getInt1Ty()),
                        b.getFalse());
}

// Metadata of a variable that a block's threads share. It starts as zero.
constexpr const char *for_whole_block = "kport.block";

inline bool is_of_whole_block(const llvm::Instruction &variable) {
    return variable.hasMetadata(for_whole_block);
}

inline bool ends_thread(const llvm::Instruction &i) {
    return is_call_of(i, OP_END_THREAD);
}

inline bool any_in(llvm::ArrayRef<llvm::BasicBlock *> blocks,
                   llvm::function_ref<bool(const llvm::Instruction &)> wanted) {
    return any_of(blocks, [&](const llvm::BasicBlock *block) { return any_of(*block, wanted); });
}

inline std::vector<llvm::CallInst *> barriers_of(llvm::Function &f) {
    std::vector<llvm::CallInst *> found;
    for (llvm::Instruction &i : instructions(f))
        if (is_barrier(i))
            found.push_back(llvm::cast<llvm::CallInst>(&i));
    return found;
}

// split_function.cpp
// Its first parameter points to the kernel's arguments. Its last six are the block's extent and the thread's
// place in it. It returns whether the block has run.
bool is_code_of_a_thread(const llvm::Function &f);
void prepare_for_split(llvm::Function &f);
Outcome split_at_barriers(llvm::Function &f, Rows rows);

// joining.cpp: the length of the blocks that may run as one along this axis, or 0. The function then allows
// it.
constexpr int any_length = -1;
int join_blocks(llvm::Function &f, unsigned axis);

// rows.cpp
unsigned axis_along_memory(llvm::Function &f, unsigned axes);
struct Joining {
    unsigned axis = 0;
    int length = 0;
};
// Afterwards the function's x is the thread's place along the axis that this gives: the wanted one, or x.
Joining lay_rows(llvm::Function &f, unsigned axis);

// strides.cpp: whether it has inverted any.
bool invert_stride_loops(llvm::Function &f, Rows rows);

// slots.cpp: whether it has pooled any.
bool pool_slots(llvm::Function &f);

// leaving.cpp
llvm::BasicBlock *give_one_exit(llvm::Function &f);
void end_thread(llvm::BasicBlock *block, llvm::BasicBlock *onwards);
void let_threads_leave(llvm::Function &f, llvm::BasicBlock *exit);
// Where all threads end at once, they simply return. False if that is nowhere.
bool leave_together(llvm::Function &f, const Divergence &divergence, llvm::BasicBlock *exit);

// Which threads have ended, for the loops over threads.
class Living {
  public:
    Living(llvm::Function &f, unsigned rank);
    // At the end of the block. Null if none can have.
    llvm::Value *ask_if_any_ended(llvm::BasicBlock *block) const;
    // `number` is the thread's, and lies in the head of its loop.
    void skip_the_ended(llvm::Value *any, llvm::Instruction *number, llvm::BasicBlock *next_thread) const;
    // False if no thread ends in these blocks.
    bool note_ends(const Blocks &body, llvm::Value *number, llvm::BasicBlock *next_thread) const;
    void return_if_all_ended(llvm::BasicBlock *block) const;

  private:
    llvm::Value *flags = nullptr, *any_ended = nullptr, *threads = nullptr;
    Blocks in_doubt; // those that come after an end
    llvm::BasicBlock *exit = nullptr;
};

// rounds.cpp: false if the function would grow too large.
bool run_in_rounds(llvm::Function &f, llvm::BasicBlock *exit);

// divergence.cpp
enum class Uniformity { for_barriers, everywhere };
Divergence find_divergence(llvm::Function &f, Uniformity wanted = Uniformity::for_barriers);

// stretches.cpp: cuts the function up, and takes the barriers out.
std::vector<Stretch> cut_into_stretches(llvm::Function &f, Divergence &divergence);
// Other ways may lead to the same block, and they are not part of this one.
void give_own_join(Detour &d);
// A test that the first threads of each row pass: those with `x + offset < bound`.
struct Prefix {
    llvm::Value *test = nullptr;
    bool passing = true; // what the test gives for them
    llvm::Value *bound = nullptr, *offset = nullptr;
    bool is_signed = false;
    bool is_for_the_rest = false; // the detour is for the other threads
};
Prefix prefix_tested_by(llvm::Function &f, const Divergence &divergence, const Detour &detour);

// carry.cpp: leaves no varying value in use outside its stretch. Each is worked out again there, or goes
// through a variable; so does each varying phi at the head of a stretch.
void carry_between_stretches(llvm::Function &f, Divergence &divergence,
                             const std::vector<Stretch> &stretches);
// LLVM sinks the steps of a sum to where it is read, so that each term would be carried. This moves them
// back.
void combine_early(llvm::Function &f);
// The variables that may hold something from one stretch to another.
std::vector<llvm::AllocaInst *> lasting_variables(llvm::Function &f, const std::vector<Stretch> &stretches);

// loops.cpp: wraps each stretch in its loop, and gives each thread its own copy of those variables.
void make_thread_loops(llvm::Function &f, Rows rows, Divergence &divergence,
                       const std::vector<Stretch> &stretches);

} // namespace kport

#endif
