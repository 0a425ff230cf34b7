/* Makes device variables, and a host image's shared memory, offsets from the pointers that an entry gets,
 * so that each loaded module and each block has its own.
 * Expects: each OP_BIND in an entry or in a function that stays apart, with all inlined there that needs
 * it.
 * Leaves: no use of those globals there, no OP_BIND, and no OP_IS_SINGLE_THREAD_BLOCK after one. */
#include "kportcc/ir/origins.h"
#include "kportcc/ir/unit.h"
#include "lower.h"

#include <string.h>

enum { GLOBALS, SHARED, IS_SINGLE };
/* In a checked image, so that the end of one array is not the start of the next. */
enum { CHECKED_GAP_BYTES = 64 };

typedef struct address {
    LLVMValueRef global, bound;
} address;

typedef struct binder {
    LLVMBuilderRef builder;
    LIST(address) addresses;
} binder;

static void add_address(binder *b, LLVMValueRef global, LLVMValueRef base, uint64_t offset) {
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(ir_context()), offset, false);
    LLVMValueRef bound =
        LLVMBuildInBoundsGEP2(b->builder, LLVMInt8TypeInContext(ir_context()), base, &index, 1, "");
    PUSH(b->addresses, (address){global, LLVMBuildPointerCast(b->builder, bound, LLVMTypeOf(global), "")});
}

/* The same constant, or instructions that work it out from the bound addresses. */
static LLVMValueRef rebuild(binder *b, LLVMValueRef constant) {
    FOR_EACH(a, b->addresses)
        if (a->global == constant)
            return a->bound;
    if (!LLVMIsAConstantExpr(constant))
        return constant;
    values parts = {0};
    bool has_changed = false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++) {
        LLVMValueRef part = rebuild(b, LLVMGetOperand(constant, i));
        has_changed |= part != LLVMGetOperand(constant, i);
        PUSH(parts, part);
    }
    if (!has_changed)
        return constant;
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(b->builder, LLVMGetGEPSourceElementType(constant), parts.items[0],
                             parts.items + 1, (unsigned)parts.count - 1, "");
    return parts.count == 1 ? LLVMBuildCast(b->builder, opcode, parts.items[0], LLVMTypeOf(constant), "")
                            : LLVMBuildBinOp(b->builder, opcode, parts.items[0], parts.items[1], "");
}

static LLVMValueRef shared_array(uint64_t offset, uint64_t size, LLVMValueRef name) {
    LLVMTypeRef number = LLVMInt32TypeInContext(ir_context());
    LLVMValueRef fields[] = {LLVMConstInt(number, offset, false), LLVMConstInt(number, size, false), name};
    return LLVMConstStructInContext(ir_context(), fields, COUNT(fields), false);
}

static void export_shared_arrays(LLVMValueRef fiber, values arrays, uint64_t end) {
    PUSH(arrays, shared_array(end, 0, LLVMConstNull(LLVMTypeOf(fiber))));
    LLVMValueRef table = add_constant(LLVMGetGlobalParent(fiber),
                                      LLVMConstArray2(LLVMTypeOf(*arrays.items), arrays.items, arrays.count));
    const char *name =
        text_of("%s.shared", symbol_in_role(ROLE_GENERAL_ENTRY, subject_of(fiber, ROLE_FIBER)));
    set_name(table, name);
    LLVMSetLinkage(table, LLVMExternalLinkage);
}

static void add_addresses(const program *p, binder *b, LLVMValueRef function, LLVMValueRef bind) {
    void *named = NULL;
    FOR_INSTRUCTIONS(i, function) {
        values globals = globals_in(i);
        FOR_EACH(global, globals)
            add_to_set(&named, *global);
    }
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    uint64_t shared_end = 0;
    values arrays = {0};
    FOR_GLOBALS(g, module) {
        if (add_to_set(&named, g))
            continue;
        if (find_variable(p, g)) {
            add_address(b, g, LLVMGetOperand(bind, GLOBALS), find_variable(p, g)->spec.offset);
        } else if (is_host_shared_array(g)) {
            uint64_t offset = kp_align_up(shared_end, LLVMGetAlignment(g));
            add_address(b, g, LLVMGetOperand(bind, SHARED), offset);
            shared_end = offset + size_of_global(g) + (p->is_checked ? CHECKED_GAP_BYTES : 0);
            if (p->is_checked)
                PUSH(arrays, shared_array(offset, size_of_global(g), add_text(module, source_name(g))));
        }
    }
    if (p->is_checked && has_role(function, ROLE_FIBER))
        export_shared_arrays(function, arrays, shared_end);
}

static bool is_constant(const program *p, LLVMValueRef origin) {
    const variable *v = LLVMIsAGlobalVariable(origin) ? find_variable(p, origin) : NULL;
    return v && (v->spec.flags & KP_VARIABLE_CONSTANT || LLVMIsGlobalConstant(origin));
}

/* Once it is an offset, any store might seem to change it. */
static void mark_loads_of_constants(const program *p, LLVMValueRef function) {
    static const char name[] = "invariant.load";
    void *written = NULL;
    FOR_INSTRUCTIONS(i, function)
        if (LLVMIsAStoreInst(i) || LLVMIsAMemIntrinsic(i))
            add_to_set(&written, origin_of(LLVMGetOperand(i, LLVMIsAStoreInst(i) != NULL)));
    FOR_INSTRUCTIONS(i, function) {
        LLVMValueRef origin = LLVMIsALoadInst(i) ? origin_of(LLVMGetOperand(i, 0)) : NULL;
        if (origin && is_constant(p, origin) && !is_in_set(&written, origin))
            LLVMSetMetadata(i, LLVMGetMDKindIDInContext(ir_context(), name, sizeof name - 1),
                            LLVMMDNodeInContext(ir_context(), NULL, 0));
    }
}

static void bind_function(const program *p, LLVMValueRef function, LLVMValueRef bind) {
    binder b = {LLVMCreateBuilderInContext(ir_context()), {0}};
    LLVMPositionBuilderBefore(b.builder, bind);
    add_addresses(p, &b, function, bind);
    if (b.addresses.count)
        mark_loads_of_constants(p, function);
    values spent = {0};
    for (LLVMValueRef i = bind; i; i = next_instruction(i)) {
        if (operation_called(i) == OP_IS_SINGLE_THREAD_BLOCK) {
            LLVMReplaceAllUsesWith(i, LLVMGetOperand(bind, IS_SINGLE));
            PUSH(spent, i);
        }
        for (unsigned n = 0; b.addresses.count && n < (unsigned)LLVMGetNumOperands(i); n++)
            if (LLVMIsAConstant(LLVMGetOperand(i, n)))
                LLVMSetOperand(i, n, rebuild(&b, LLVMGetOperand(i, n)));
    }
    PUSH(spent, bind);
    FOR_EACH(i, spent)
        LLVMInstructionEraseFromParent(*i);
    LLVMDisposeBuilder(b.builder);
}

void bind_variables(unit *u) {
    LLVMValueRef marker = function_for(u->module, OP_BIND);
    for (LLVMUseRef use; marker && (use = LLVMGetFirstUse(marker));) {
        LLVMValueRef bind = LLVMGetUser(use),
                     function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(bind));
        EXPECT(is_outermost(function) || is_apart(function));
        bind_function(u->program, function, bind);
    }
}
