// Where a value goes.
#include "list.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace kport {

bool leads_to(const Value *v, UserTest is_goal, UserTest passes_on, unsigned most_steps) {
    return most_steps && any_of(v->users(), [&](const User *user) {
               return is_goal(user) ||
                      (passes_on(user) && leads_to(user, is_goal, passes_on, most_steps - 1));
           });
}

bool is_index(const Value *v) {
    return leads_to(v, IsaPred<GetElementPtrInst>,
                    IsaPred<CastInst, OverflowingBinaryOperator, PossiblyDisjointInst>, 4);
}

} // namespace kport
