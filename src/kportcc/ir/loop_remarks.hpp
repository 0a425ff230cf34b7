// For kport's own passes, so that `--report` hears of them as it does of LLVM's vectoriser.
#ifndef KPORTCC_LOOP_REMARKS_HPP
#define KPORTCC_LOOP_REMARKS_HPP

#include <llvm/Analysis/LoopInfo.h>

namespace kport {

// `lanes` is 0 for a loop that is not vectorised, and `reason` then says why. Else it says what the vectors
// pay for.
void report(const llvm::Loop &loop, unsigned lanes, const char *reason);

} // namespace kport

#endif
