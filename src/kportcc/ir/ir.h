/* Small steps on LLVM's C API. */
#ifndef KPORTCC_IR_H
#define KPORTCC_IR_H

#include "kportcc/base/expect.h"
#include "kportcc/base/program.h"
#include "operations.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#define FOR_FUNCTIONS(f, module)                                                                             \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define FOR_GLOBALS(g, module) for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
#define FOR_INSTRUCTIONS(i, f) for (LLVMValueRef i = first_instruction(f); i; i = next_instruction(i))

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

typedef LIST(LLVMValueRef) values;

LLVMContextRef ir_context(void);
LLVMModuleRef read_module(const char *path);
/* Reads a function's body only when it is wanted. */
LLVMModuleRef read_library(const char *path);
/* Takes from the library what the module lacks, and uses it up. */
void link_library(LLVMModuleRef module, LLVMModuleRef library);
/* A function or a variable, or NULL. */
LLVMValueRef find_global(LLVMModuleRef module, const char *name);

/* NULL for a declaration or a variable. */
LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction);
/* The function that an instruction calls by name, or NULL. */
LLVMValueRef callee_of(LLVMValueRef instruction);
const char *name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);
LLVMValueRef without_casts(LLVMValueRef constant);
uint64_t size_of_global(LLVMValueRef global);
/* Whether it is an integer of a width that SPIR-V lacks. */
bool is_odd_integer(LLVMTypeRef type);
/* Whether it does more with an integer of over that many bits than a bit-field needs. */
bool computes_wider_than(LLVMValueRef instruction, unsigned bits);
/* An instruction's or a function's place in the source, else `otherwise`. */
place place_in_ir(LLVMValueRef value, place otherwise);

/* The functions and variables that `root` leads to, and itself. */
values reached_from(LLVMValueRef root);
values reached_from_all(values roots);
/* The functions and variables that an instruction, or a variable's initialiser, names. */
values globals_in(LLVMValueRef instruction);

/* A constant string in the module. */
LLVMValueRef add_text(LLVMModuleRef module, const char *text);
LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef value);

/* Adds a value to a set, which starts as NULL. False if it was there. */
bool add_to_set(void **set, LLVMValueRef value);
bool is_in_set(void *const *set, LLVMValueRef value);

typedef struct number_map {
    void *tree;
} number_map;
/* The key's number, which starts as 0. */
uint64_t *number_for(number_map *map, LLVMValueRef key);

void set_number(LLVMValueRef function, const char *attribute, uint64_t value);
void set_flag(LLVMValueRef function, const char *attribute);
bool has_flag(LLVMValueRef function, const char *attribute);
void clear_flag(LLVMValueRef function, LLVMAttributeIndex index, const char *attribute);
/* A NULL value removes it. */
void set_attribute(LLVMValueRef function, const char *name, const char *value);

#endif
