// What a loop's accesses touch, and tests on that, as code before the loop.
#ifndef KPORTCC_LANES_FOOTPRINTS_HPP
#define KPORTCC_LANES_FOOTPRINTS_HPP

#include "body.hpp"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace kport {

// The bytes that an access touches in the first iteration, and how far they move from each iteration to the
// next.
struct Footprint {
    llvm::Value *low, *high, *stride, *distance;
    Range whole;
    bool moves;
    llvm::Value *inner_stride = nullptr; // if it is in one inner loop
};

class Footprints {
  public:
    Footprints(llvm::Loop &measured, llvm::ScalarEvolution &scev);

    std::optional<Footprint> measure(llvm::Value *pointer, uint64_t bytes);
    // This writes no code.
    bool can_measure(llvm::Value *pointer) {
        return walk_of(pointer).has_value();
    }
    // Its base must have a footprint.
    Range range_of(Span span);
    bool is_known_before(const llvm::SCEV *expression) const;
    // As an integer of 64 bits.
    llvm::Value *expand(const llvm::SCEV *expression);
    llvm::Value *lie_apart(Range one, Range other);
    void require(llvm::Value *test);
    // Whether all that was required holds, and all that the footprints take for granted.
    llvm::Value *verdict();

  protected:
    llvm::Loop &loop;
    llvm::ScalarEvolution &evolution;
    llvm::IRBuilder<> b;

  private:
    llvm::PredicatedScalarEvolution guesses;
    llvm::SCEVExpander expander;
    llvm::Value *holds;

    // Where it starts, and how it moves in the loop and in inner ones, with their counts.
    struct Walk {
        const llvm::SCEV *start, *stride;
        llvm::SmallVector<std::pair<const llvm::SCEV *, const llvm::SCEV *>> inner;
    };
    std::optional<Walk> walk_of(llvm::Value *pointer);
    Range extend(Range range, llvm::Value *stride, const llvm::SCEV *steps);
};

} // namespace kport

#endif
