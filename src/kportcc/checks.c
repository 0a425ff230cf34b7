/* Instruments a checked image. No optimiser has run yet, so each access is as the source wrote it. */
#include "lowering.h"
#include "origins.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct instrumenter {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMValueRef worker, at; /* the instruction in hand */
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

static void call_checker(const instrumenter *in, kp_site_kind kind, unsigned alignment, LLVMValueRef origin,
                         LLVMValueRef address, LLVMValueRef size) {
    const char *where = place_of_access(in);
    if (!where)
        return;
    LLVMTypeRef pointer = LLVMTypeOf(in->worker);
    uint64_t extent = LLVMIsAGlobalVariable(origin) && is_in_section(origin, "kp_shared")
                          ? 0
                          : variable_bytes(in->layout, origin);
    LLVMValueRef fields[] = {number(32, kind), number(32, alignment), add_text(in->module, where),
                             extent ? add_text(in->module, source_name(origin)) : LLVMConstNull(pointer),
                             number(64, extent)};
    LLVMValueRef site =
        add_constant(in->module, LLVMConstStructInContext(ir_context(), fields, COUNT(fields), false));

    LLVMPositionBuilderBefore(in->builder, in->at);
    LLVMSetCurrentDebugLocation2(in->builder, LLVMInstructionGetDebugLoc(in->at));
    LLVMValueRef offset = number(64, offsetof(kp_cpu_worker, check));
    LLVMValueRef slot =
        LLVMBuildGEP2(in->builder, LLVMInt8TypeInContext(ir_context()), in->worker, &offset, 1, "");
    LLVMTypeRef types[] = {pointer, pointer, pointer, pointer, LLVMTypeOf(offset)};
    LLVMValueRef arguments[] = {in->worker, site, origin, address, size};
    LLVMBuildCall2(in->builder,
                   LLVMFunctionType(LLVMVoidTypeInContext(ir_context()), types, COUNT(types), false),
                   LLVMBuildLoad2(in->builder, pointer, slot, ""), arguments, COUNT(arguments), "");
}

static void check_event(const instrumenter *in, kp_site_kind kind) {
    LLVMValueRef none = LLVMConstNull(LLVMTypeOf(in->worker));
    call_checker(in, kind, 1, none, none, number(64, 0));
}

static void check_range(const instrumenter *in, kp_site_kind kind, unsigned alignment, unsigned operand,
                        LLVMValueRef size) {
    LLVMValueRef address = LLVMGetOperand(in->at, operand), origin = origin_of(address);
    bool is_shared = LLVMIsAGlobalVariable(origin) && is_in_section(origin, "kp_shared");
    if (is_shared || !is_plainly_inside(in->layout, address, size))
        call_checker(in, kind, alignment, origin, address, size);
}

static void check_value(const instrumenter *in, kp_site_kind kind, unsigned operand, LLVMValueRef value) {
    uint64_t size = LLVMStoreSizeOfType(in->layout, LLVMTypeOf(value));
    /* x86-64 aligns arrays more than their type asks for. */
    unsigned natural = (unsigned)(size & -size), stated = LLVMGetAlignment(in->at);
    check_range(in, kind, stated < natural ? stated : natural, operand, number(64, size));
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

static void check_call(const instrumenter *in, const char *name) {
    bool copies = starts_with(name, "llvm.memcpy") || starts_with(name, "llvm.memmove");
    if (copies)
        check_range(in, KP_SITE_READ, 1, 1, LLVMGetOperand(in->at, 2));
    if (copies || starts_with(name, "llvm.memset"))
        check_range(in, KP_SITE_WRITE, 1, 0, LLVMGetOperand(in->at, 2));
    else if (starts_with(name, "frexp") || starts_with(name, "remquo") || starts_with(name, "modf"))
        check_range(in, KP_SITE_WRITE, 4, LLVMGetNumArgOperands(in->at) - 1,
                    number(64, strcmp(name, "modf") ? 4 : 8));
    else if (!strcmp(name, "kp_detail_meeting"))
        check_event(in, KP_SITE_MEETING);
}

static void check_instruction(const instrumenter *in) {
    LLVMValueRef i = in->at;
    if (LLVMIsALoadInst(i) && !only_sets_bits(i))
        check_value(in, LLVMGetOrdering(i) ? KP_SITE_ATOMIC_READ : KP_SITE_READ, 0, i);
    else if (LLVMIsAStoreInst(i))
        check_value(in, LLVMGetOrdering(i) ? KP_SITE_ATOMIC_WRITE : KP_SITE_WRITE, 1, LLVMGetOperand(i, 0));
    else if (LLVMIsAAtomicRMWInst(i) && LLVMGetAtomicRMWBinOp(i) == LLVMAtomicRMWBinOpXchg)
        check_value(in, KP_SITE_ATOMIC_WRITE, 0, i);
    else if (LLVMIsAAtomicRMWInst(i) || LLVMIsAAtomicCmpXchgInst(i))
        check_value(in, KP_SITE_ATOMIC_UPDATE, 0, LLVMGetOperand(i, 1));
    else if (LLVMIsAFenceInst(i))
        check_event(in, KP_SITE_FENCE);
    else if (callee_of(i))
        check_call(in, name_of(callee_of(i)));
}

void add_checks(LLVMModuleRef module) {
    instrumenter in = {module, LLVMGetModuleDataLayout(module),
                       .builder = LLVMCreateBuilderInContext(ir_context())};
    FOR_FUNCTIONS(f, module) {
        in.is_in_entry = starts_with(name_of(f), "kp_fiber_");
        if (!in.is_in_entry && !is_apart(f))
            continue;
        in.worker = in.is_in_entry ? LLVMGetParam(f, 1) : LLVMGetLastParam(f);
        FOR_INSTRUCTIONS(i, f) {
            in.at = i;
            check_instruction(&in);
        }
    }
    LLVMDisposeBuilder(in.builder);
    erase_calls(module, "kp_detail_meeting");
}
