/* Has each access of a checked image ask the checker first, and go nowhere if that refuses. No optimiser has
 * run yet, so each access is as the source wrote it.
 * Expects: each kernel inlined into its fiber, with lines; the worker as the last parameter of each helper
 * that stays apart; and the helper that guards an index.
 * Leaves: no call of the operations that only mark something for the checker. */
#include "cpu.h"
#include "kportcc/base/expect.h"
#include "kportcc/ir/origins.h"
#include "kportcc/lower/lower.h"

#include <inttypes.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SHOWN_BYTES = 16 };

typedef struct instrumenter {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMValueRef worker, at; /* the instruction in hand */
    LLVMValueRef shown;      /* where the checker sees the value of a store */
    bool is_in_entry;
} instrumenter;

static LLVMValueRef number(unsigned bits, uint64_t value) {
    return LLVMConstInt(LLVMIntTypeInContext(ir_context(), bits), value, false);
}

static const char *line_of(LLVMMetadataRef location) {
    unsigned length = 0;
    const char *file = LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
    return text_of("%s:%u", basename(text_of("%.*s", (int)length, file)), LLVMDILocationGetLine(location));
}

/* The entry's own lines are left out, so it is NULL there. */
static const char *place_of_access(const instrumenter *in) {
    const char *text = NULL;
    for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(in->at);
         at && (LLVMDILocationGetInlinedAt(at) || !in->is_in_entry); at = LLVMDILocationGetInlinedAt(at))
        text = text ? text_of("%s, called from %s", text, line_of(at)) : line_of(at);
    return text;
}

static LLVMValueRef add_site(const instrumenter *in, kp_site_kind kind, unsigned alignment, const char *name,
                             uint64_t extent) {
    LLVMValueRef fields[] = {
        number(32, kind), number(32, alignment), add_text(in->module, place_of_access(in)),
        name ? add_text(in->module, name) : LLVMConstNull(LLVMTypeOf(in->worker)), number(64, extent)};
    return add_constant(in->module, LLVMConstStructInContext(ir_context(), fields, COUNT(fields), false));
}

/* Returns whether the access is allowed. */
static LLVMValueRef call_checker(const instrumenter *in, LLVMValueRef site, LLVMValueRef origin,
                                 LLVMValueRef address, LLVMValueRef size, LLVMValueRef written) {
    LLVMTypeRef pointer = LLVMTypeOf(in->worker);
    LLVMValueRef offset = number(64, offsetof(kp_cpu_worker, allows)), none = LLVMConstNull(pointer);
    LLVMValueRef slot =
        LLVMBuildGEP2(in->builder, LLVMInt8TypeInContext(ir_context()), in->worker, &offset, 1, "");
    LLVMTypeRef types[] = {pointer, pointer, pointer, pointer, LLVMTypeOf(offset), pointer};
    LLVMValueRef arguments[] = {
        in->worker, site, origin ? origin : none, address ? address : none, size, written ? written : none};
    return LLVMBuildCall2(in->builder,
                          LLVMFunctionType(LLVMInt1TypeInContext(ir_context()), types, COUNT(types), false),
                          LLVMBuildLoad2(in->builder, pointer, slot, ""), arguments, COUNT(arguments), "");
}

static void check_event(const instrumenter *in, kp_site_kind kind, LLVMValueRef address) {
    call_checker(in, add_site(in, kind, 1, NULL, 0), NULL, address, number(64, 0), NULL);
}

/* The extent is the sum of the two. */
static LLVMValueRef check_index(const instrumenter *in, LLVMValueRef index, uint64_t fixed,
                                LLVMValueRef varying) {
    LLVMValueRef guard = function_for(in->module, OP_GUARD_INDEX);
    LLVMValueRef arguments[] = {in->worker, add_site(in, KP_SITE_INDEX, 1, NULL, fixed),
                                LLVMBuildSExtOrBitCast(in->builder, index, LLVMTypeOf(varying), ""), varying};
    return LLVMBuildCall2(in->builder, LLVMGlobalGetValueType(guard), guard, arguments, COUNT(arguments), "");
}

static LLVMValueRef check_view_indices(const instrumenter *in, LLVMValueRef address) {
    LLVMValueRef are_inside = number(1, true);
    for (; LLVMIsAGetElementPtrInst(address) || operation_called(address) == OP_INDEXED;
         address = LLVMGetOperand(address, 0))
        if (LLVMIsACallInst(address))
            are_inside =
                LLVMBuildAnd(in->builder, are_inside,
                             check_index(in, LLVMGetOperand(address, 1), 0, LLVMGetOperand(address, 2)), "");
    return are_inside;
}

/* Each subscript must stay within its own row or member. A variable's outermost one is left to the check of
 * the access. An array of under two elements may stand for a longer one, and an access wider than an element
 * treats the memory as flat. */
static LLVMValueRef check_indices(const instrumenter *in, LLVMValueRef address, uint64_t width) {
    LLVMValueRef are_inside = check_view_indices(in, address);
    for (; LLVMIsAGetElementPtrInst(address) && LLVMIsNull(LLVMGetOperand(address, 1));
         address = LLVMGetOperand(address, 0)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
        if (LLVMGetNumOperands(address) != 3 || LLVMGetTypeKind(type) != LLVMArrayTypeKind ||
            LLVMGetArrayLength2(type) < 2 ||
            width > LLVMABISizeOfType(in->layout, LLVMGetElementType(type)) ||
            variable_bytes(in->layout, LLVMGetOperand(address, 0)) == LLVMABISizeOfType(in->layout, type))
            continue;
        LLVMValueRef is_inside =
            check_index(in, LLVMGetOperand(address, 2), LLVMGetArrayLength2(type), number(64, 0));
        are_inside = LLVMBuildAnd(in->builder, are_inside, is_inside, "");
    }
    return are_inside;
}

/* Returns whether the access is allowed. */
static LLVMValueRef check_range(const instrumenter *in, kp_site_kind kind, unsigned alignment,
                                unsigned operand, LLVMValueRef size, LLVMValueRef written) {
    LLVMValueRef address = LLVMGetOperand(in->at, operand), origin = origin_of(address);
    bool is_shared = LLVMIsAGlobalVariable(origin) && is_host_shared_array(origin);
    LLVMValueRef are_inside =
        check_indices(in, address, LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : UINT64_MAX);
    if (!is_shared && is_plainly_inside(in->layout, address, size, alignment))
        return are_inside;
    uint64_t extent = is_shared ? 0 : variable_bytes(in->layout, origin);
    LLVMValueRef site = add_site(in, kind, alignment, extent ? source_name(origin) : NULL, extent);
    size = LLVMBuildSelect(in->builder, are_inside, size, number(64, 0), "");
    return LLVMBuildAnd(in->builder, are_inside, call_checker(in, site, origin, address, size, written), "");
}

/* Where an access goes that is left out. A read finds zeros there. */
static LLVMValueRef nowhere(const instrumenter *in, bool is_read, uint64_t width, unsigned alignment) {
    const char *name = text_of("kp_nowhere.%d.%" PRIu64 ".%u", is_read, width, alignment);
    if (!LLVMGetNamedGlobal(in->module, name)) {
        LLVMValueRef room = add_constant(
            in->module, LLVMConstNull(LLVMArrayType2(LLVMInt8TypeInContext(ir_context()), width)));
        set_name(room, name);
        LLVMSetGlobalConstant(room, is_read);
        LLVMSetAlignment(room, alignment);
    }
    return LLVMGetNamedGlobal(in->module, name);
}

static void check_operand(const instrumenter *in, kp_site_kind kind, unsigned operand, uint64_t width,
                          unsigned alignment, LLVMValueRef written) {
    LLVMValueRef is_allowed = check_range(in, kind, alignment, operand, number(64, width), written);
    LLVMSetOperand(in->at, operand,
                   LLVMBuildSelect(in->builder, is_allowed, LLVMGetOperand(in->at, operand),
                                   nowhere(in, LLVMIsALoadInst(in->at), width, alignment), ""));
}

static void check_value(const instrumenter *in, kp_site_kind kind, unsigned operand, LLVMValueRef value) {
    uint64_t width = LLVMStoreSizeOfType(in->layout, LLVMTypeOf(value));
    bool shows_value = kind == KP_SITE_WRITE && width <= SHOWN_BYTES;
    if (shows_value)
        LLVMSetAlignment(LLVMBuildStore(in->builder, value, in->shown), 1);
    check_operand(in, kind, operand, width, LLVMGetAlignment(in->at), shows_value ? in->shown : NULL);
}

static LLVMValueRef only_user(LLVMValueRef value, LLVMOpcode opcode) {
    LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL;
    return use && !LLVMGetNextUse(use) && LLVMGetInstructionOpcode(LLVMGetUser(use)) == opcode
               ? LLVMGetUser(use)
               : NULL;
}

/* To set a bit-field, clang reads its word, which need not have been written. */
static bool only_sets_bits(LLVMValueRef load) {
    LLVMValueRef store = only_user(only_user(only_user(load, LLVMAnd), LLVMOr), LLVMStore);
    return store && LLVMGetOperand(store, 1) == LLVMGetOperand(load, 0);
}

static unsigned alignment_of_argument(LLVMValueRef call, unsigned operand) {
    LLVMAttributeRef stated = LLVMGetCallSiteEnumAttribute(
        call, operand + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    return stated ? (unsigned)LLVMGetEnumAttributeValue(stated) : 1;
}

/* What is left out gets a length of 0. */
static void check_bulk(const instrumenter *in, kp_site_kind kind, unsigned operand, LLVMValueRef written) {
    LLVMValueRef length = LLVMGetOperand(in->at, 2);
    unsigned alignment = alignment_of_argument(in->at, operand);
    LLVMValueRef is_allowed = check_range(in, kind, alignment, operand, length, written);
    LLVMSetOperand(in->at, 2, LLVMBuildSelect(in->builder, is_allowed, length, number(64, 0), ""));
}

static void check_call(const instrumenter *in, const char *name) {
    operation op = operation_called(in->at);
    bool copies = starts_with(name, "llvm.memcpy") || starts_with(name, "llvm.memmove");
    if (copies)
        check_bulk(in, KP_SITE_READ, 1, NULL);
    if (copies || starts_with(name, "llvm.memset"))
        check_bulk(in, KP_SITE_WRITE, 0, copies ? LLVMGetOperand(in->at, 1) : NULL);
    else if (op == OP_CHECK_MEETING)
        check_event(in, KP_SITE_MEETING, NULL);
    else if (op == OP_CHECK_LANES || op == OP_CHECK_LANES_SYNC)
        call_checker(in, add_site(in, op == OP_CHECK_LANES ? KP_SITE_LANES : KP_SITE_LANES_SYNC, 1, NULL, 0),
                     NULL, LLVMGetOperand(in->at, 0), LLVMGetOperand(in->at, 1), NULL);
    else if (op == OP_CHECK_EVERYONE)
        check_event(in, KP_SITE_EVERYONE, NULL);
    else if (op == OP_CHECK_BLOCK_SCOPE)
        check_event(in, KP_SITE_BLOCK_SCOPE, LLVMGetOperand(in->at, 0));
}

static void check_instruction(const instrumenter *in) {
    LLVMValueRef i = in->at;
    LLVMPositionBuilderBefore(in->builder, i);
    LLVMSetCurrentDebugLocation2(in->builder, LLVMInstructionGetDebugLoc(i));
    if (LLVMIsALoadInst(i) && only_sets_bits(i))
        check_operand(in, KP_SITE_WRITE, 0, LLVMStoreSizeOfType(in->layout, LLVMTypeOf(i)),
                      LLVMGetAlignment(i), NULL);
    else if (LLVMIsALoadInst(i))
        check_value(in, LLVMGetOrdering(i) ? KP_SITE_ATOMIC_READ : KP_SITE_READ, 0, i);
    else if (LLVMIsAStoreInst(i))
        check_value(in, LLVMGetOrdering(i) ? KP_SITE_ATOMIC_WRITE : KP_SITE_WRITE, 1, LLVMGetOperand(i, 0));
    else if (LLVMIsAAtomicRMWInst(i) && LLVMGetAtomicRMWBinOp(i) == LLVMAtomicRMWBinOpXchg)
        check_value(in, KP_SITE_ATOMIC_WRITE, 0, i);
    else if (LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i))
        check_value(in, KP_SITE_ATOMIC_UPDATE, 0, LLVMGetOperand(i, 1));
    else if (LLVMIsAFenceInst(i))
        check_event(in, KP_SITE_FENCE, NULL);
    else if (callee_of(i))
        check_call(in, name_of(callee_of(i)));
}

void add_checks(unit *u) {
    LLVMModuleRef module = u->module;
    EXPECT(function_for(module, OP_GUARD_INDEX));
    instrumenter in = {module, LLVMGetModuleDataLayout(module),
                       .builder = LLVMCreateBuilderInContext(ir_context())};
    FOR_FUNCTIONS(f, module) {
        in.is_in_entry = has_role(f, ROLE_FIBER);
        if (!in.is_in_entry && !is_apart(f))
            continue;
        in.worker = in.is_in_entry ? LLVMGetParam(f, 1) : LLVMGetLastParam(f);
        EXPECT(in.worker && LLVMGetTypeKind(LLVMTypeOf(in.worker)) == LLVMPointerTypeKind);
        LLVMPositionBuilderBefore(in.builder, first_instruction(f));
        LLVMSetCurrentDebugLocation2(in.builder, NULL);
        in.shown =
            LLVMBuildAlloca(in.builder, LLVMArrayType2(LLVMInt8TypeInContext(ir_context()), SHOWN_BYTES), "");
        FOR_INSTRUCTIONS(i, f) {
            in.at = i;
            if (LLVMIsACallInst(i) || LLVMIsALoadInst(i) || LLVMIsAStoreInst(i) || LLVMIsAtomic(i))
                if (place_of_access(&in))
                    check_instruction(&in);
        }
    }
    LLVMDisposeBuilder(in.builder);
    LLVMSetLinkage(function_for(module, OP_GUARD_INDEX), LLVMInternalLinkage);
    LLVMValueRef indexed = function_for(module, OP_INDEXED);
    for (LLVMUseRef use = indexed ? LLVMGetFirstUse(indexed) : NULL; use; use = LLVMGetNextUse(use))
        LLVMReplaceAllUsesWith(LLVMGetUser(use), LLVMGetOperand(LLVMGetUser(use), 0));
    erase_operation(module, OP_INDEXED);
    for (operation op = OP_CHECK_MEETING; op <= OP_CHECK_BLOCK_SCOPE; op++)
        erase_operation(module, op);
}
