// Chooses along which axis the rows of a kernel without barriers run.
#include "block.hpp"
#include "kportcc/cpu/axes.hpp"

using namespace llvm;

namespace kport {
namespace {

void swap_uses(Argument *one, Argument *other) {
    const SmallVector<Use *> uses(make_pointer_range(one->uses()));
    other->replaceAllUsesWith(one);
    for (Use *use : uses)
        use->set(other);
}

} // namespace

unsigned axis_along_memory(Function &f, unsigned axes) {
    SmallVector<double, 3> costs;
    for (unsigned axis = 0; axis < axes; axis++)
        costs.push_back(cost_along(f, thread_index(f, axis)));
    const auto *least = min_element(costs);
    return beats_x(*least, costs.front()) ? static_cast<unsigned>(least - costs.begin()) : 0;
}

// A block may have just one thread along another axis, so only joined ones turn.
Joining lay_rows(Function &f, unsigned axis) {
    if (axis)
        if (const int length = join_blocks(f, axis)) {
            swap_uses(thread_index(f, 0), thread_index(f, axis));
            return {axis, length};
        }
    return {0, join_blocks(f, 0)};
}

} // namespace kport
