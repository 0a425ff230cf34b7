// What `--report` says that a vector loop pays for.
#include "writer.hpp"

using namespace llvm;

namespace kport {
namespace {

// Null for what has whole vectors.
const char *kind_of_access(const Shapes &shapes, Instruction &access) {
    const Shape place = shapes[getLoadStorePointerOperand(&access)];
    const Group *group = shapes.body.group_of(access);
    if (!place.varies && (!place.stride || std::abs(place.stride) == size_of(access) ||
                          shapes.is_private(getLoadStorePointerOperand(&access))))
        return nullptr;
    if (goes_by_rows(shapes, access))
        return "test of whether lanes lie in a row";
    if (group && group->front().access != &access)
        return nullptr;
    if (pieces_of(group ? *group : Group{{&access, 0}}, place, false, shapes.body.machine).front().step)
        return "shuffle of structs";
    return isa<LoadInst>(access) ? "gather" : "scatter";
}

} // namespace

std::string name_of_callee(const CallInst &call) {
    Function *callee = call.getCalledFunction();
    if (!callee || callee->isIntrinsic())
        return callee ? Intrinsic::getBaseName(callee->getIntrinsicID()).drop_front(strlen("llvm.")).str()
                      : "asm";
    StringRef name = source_name(wrap(callee));
    name.consume_front("kp_detail_");
    return name.str();
}

std::string bill_of(const Shapes &shapes) {
    const Body &body = shapes.body;
    MapVector<std::string, unsigned, StringMap<unsigned>> items;
    for (BasicBlock *block : body.flow.order)
        for (Instruction &i : *block) {
            const auto *call = dyn_cast<CallInst>(&i);
            if (is_contained(body.own_loops, block))
                items["loop that each lane runs alone"] += i.isTerminator();
            else if (const char *kind = is_plain_access(i) ? kind_of_access(shapes, i) : nullptr)
                items[kind]++;
            else if (body.serial.contains(&i))
                items["value that the lanes update in turn"] +=
                    isa<PHINode>(i) && block == body.flow.loop.getHeader();
            else if (!shapes[&i].varies || is_hint(i) || is_warp_operation(i) ||
                     (call && (lanes_combine(shapes, *call) || updates_row(shapes, *call))))
                continue;
            else if (calls_atomic(i))
                items["atomic for each lane"]++;
            else if (call && !has_vector_form(*call, shapes.width))
                items["call of " + name_of_callee(*call) + " for each lane"]++;
            else if (i.isIntDivRem() && !isa<Constant>(i.getOperand(1)))
                items["division of integers"]++;
        }
    SmallVector<std::string> parts;
    for (auto &[item, count] : items)
        parts.push_back((count == 1 ? "" : std::to_string(count) + " x ") + item);
    return join(parts, ", ");
}

} // namespace kport
