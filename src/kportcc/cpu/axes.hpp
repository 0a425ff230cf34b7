// Which way through the grid is the way through memory.
#ifndef KPORTCC_CPU_AXES_HPP
#define KPORTCC_CPU_AXES_HPP

#include <llvm/Analysis/LoopInfo.h>

namespace kport {

// A rough cost of the loads and stores in these blocks, if the lanes differ by one in `counters`.
double cost_along(llvm::ArrayRef<const llvm::Value *> counters, llvm::ArrayRef<llvm::BasicBlock *> blocks,
                  const llvm::LoopInfo &loops);

// Rows along x have more in their favour than this cost shows.
inline bool beats_x(double cost, double along_x) {
    return cost < 0.7 * along_x;
}

} // namespace kport

#endif
