#include "ir.h"
#include "kportcc/base/process.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <search.h>
#include <string.h>

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *unused) {
    (void)unused;
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        fail_inside(LLVMGetDiagInfoDescription(info));
}

LLVMContextRef ir_context(void) {
    static LLVMContextRef context;
    if (!context) {
        context = LLVMContextCreate();
        LLVMContextSetDiagnosticHandler(context, on_diagnostic, NULL);
    }
    return context;
}

static LLVMModuleRef read_with(const char *path,
                               LLVMBool (*parse)(LLVMContextRef, LLVMMemoryBufferRef, LLVMModuleRef *)) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module;
    char *message = "it is not bitcode";
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
        parse(ir_context(), buffer, &module))
        die("cannot read %s: %s", path, message);
    return module;
}

LLVMModuleRef read_module(const char *path) {
    return read_with(path, LLVMParseBitcodeInContext2);
}

LLVMModuleRef read_library(const char *path) {
    return read_with(path, LLVMGetBitcodeModuleInContext2);
}

/* The linker takes such a definition only if something uses it. */
static void make_optional(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!LLVMIsDeclaration(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
        linkage != LLVMAppendingLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

void link_library(LLVMModuleRef module, LLVMModuleRef library) {
    LLVMSetTarget(library, LLVMGetTarget(module));
    FOR_FUNCTIONS(f, library)
        make_optional(f);
    FOR_GLOBALS(g, library)
        make_optional(g);
    if (LLVMLinkModules2(module, library))
        fail_inside("a library does not link");
}

LLVMValueRef find_global(LLVMModuleRef module, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function ? function : LLVMGetNamedGlobal(module, name);
}

LLVMValueRef first_instruction(LLVMValueRef function) {
    LLVMBasicBlockRef block = LLVMIsAFunction(function) ? LLVMGetFirstBasicBlock(function) : NULL;
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef next_instruction(LLVMValueRef instruction) {
    if (LLVMGetNextInstruction(instruction))
        return LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef callee_of(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *name_of(LLVMValueRef value) {
    size_t length;
    const char *name = value ? LLVMGetValueName2(value, &length) : NULL;
    return name ? name : "";
}

void set_name(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef without_casts(LLVMValueRef constant) {
    while (LLVMIsAConstantExpr(constant))
        constant = LLVMGetOperand(constant, 0);
    return constant;
}

uint64_t size_of_global(LLVMValueRef global) {
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(global)),
                             LLVMGlobalGetValueType(global));
}

static unsigned integer_bits(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

bool is_odd_integer(LLVMTypeRef type) {
    unsigned bits = integer_bits(type);
    return bits > 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64;
}

bool computes_wider_than(LLVMValueRef instruction, unsigned bits) {
    if (integer_bits(LLVMTypeOf(instruction)) <= bits &&
        (!LLVMGetNumOperands(instruction) ||
         integer_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) <= bits))
        return false;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        return !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    if (LLVMIsACastInst(instruction))
        return opcode != LLVMTrunc && opcode != LLVMZExt && opcode != LLVMSExt;
    return LLVMIsABinaryOperator(instruction) && opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor;
}

place place_in_ir(LLVMValueRef value, place otherwise) {
    unsigned length = 0, line = LLVMGetDebugLocLine(value);
    if (!line)
        return otherwise;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    return (place){text_of("%.*s", (int)length, file), line, LLVMGetDebugLocColumn(value)};
}

static int compare(const void *a, const void *b) {
    return (a > b) - (a < b);
}

bool is_in_set(void *const *set, LLVMValueRef value) {
    return tfind(value, set, compare) != NULL;
}

bool add_to_set(void **set, LLVMValueRef value) {
    if (is_in_set(set, value))
        return false;
    if (!tsearch(value, set, compare))
        die("out of memory");
    return true;
}

typedef struct numbered {
    LLVMValueRef key;
    uint64_t number;
} numbered;

static int compare_keys(const void *a, const void *b) {
    return compare(((const numbered *)a)->key, ((const numbered *)b)->key);
}

uint64_t *number_for(number_map *map, LLVMValueRef key) {
    numbered *fresh = allocate(1, sizeof *fresh);
    fresh->key = key;
    numbered **found = (numbered **)tsearch(fresh, &map->tree, compare_keys);
    if (!found)
        die("out of memory");
    return &(*found)->number;
}

LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef value) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

LLVMValueRef add_text(LLVMModuleRef module, const char *text) {
    LLVMValueRef global =
        add_constant(module, LLVMConstStringInContext2(ir_context(), text, strlen(text), false));
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

static unsigned kind_of(const char *attribute) {
    return LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
}

void set_number(LLVMValueRef function, const char *attribute, uint64_t value) {
    LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                            LLVMCreateEnumAttribute(ir_context(), kind_of(attribute), value));
}

void set_flag(LLVMValueRef function, const char *attribute) {
    set_number(function, attribute, 0);
}

bool has_flag(LLVMValueRef function, const char *attribute) {
    return LLVMGetEnumAttributeAtIndex(function, WHOLE_FUNCTION, kind_of(attribute)) != NULL;
}

void clear_flag(LLVMValueRef function, LLVMAttributeIndex index, const char *attribute) {
    LLVMRemoveEnumAttributeAtIndex(function, index, kind_of(attribute));
}

void set_attribute(LLVMValueRef function, const char *name, const char *value) {
    if (value)
        LLVMAddTargetDependentFunctionAttr(function, name, value);
    else
        LLVMRemoveStringAttributeAtIndex(function, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}
