// Which way through the grid is the way through memory.
#ifndef KPORTCC_CPU_AXES_HPP
#define KPORTCC_CPU_AXES_HPP

#include <llvm/Analysis/LoopInfo.h>

namespace kport {

// The lanes differ by one in each of the counters.
void mark_likely_rows(llvm::Function &f, llvm::ArrayRef<const llvm::Value *> counters);
// Each lane can then load four elements of its row at once.
void unroll_walks_along_rows(llvm::Function &f, llvm::ArrayRef<const llvm::Value *> counters);
// A rough one, above all of its loads and stores.
double cost_along(llvm::Function &f, const llvm::Value *counter);

// Rows along x have more in their favour than this cost shows.
inline bool beats_x(double cost, double along_x) {
    return cost < 0.7 * along_x;
}

// Those of the loop that move on by up to a cache line for each unit of its counter, and by how many bytes.
std::vector<std::pair<llvm::LoadInst *, int64_t>> loads_that_follow(const llvm::PHINode &counter,
                                                                    const llvm::Loop &loop);

} // namespace kport

#endif
