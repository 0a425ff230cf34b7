/* Some of what clang makes for a GPU is only to be put right as text. */
#include "frontend.h"
#include "kportcc/base/process.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <string.h>

/* clang mixes up address spaces in the list of initialisers and in a throw, and then writes bitcode that
 * cannot be read. As text, only the list is in the way. */
static void drop_initialisers(char *text) {
    char *list = strstr(text, "\n@llvm.global_ctors = ");
    if (list)
        list[1] = ';';
}

/* Intel's triple gives functions an address space of their own, which needs an extension of SPIR-V. */
static void drop_code_space(char *text) {
    static const char in_layout[] = "-P9-A0\"", in_type[] = "addrspace(9)";
    char *at = strstr(text, in_layout);
    memset(at, ' ', strlen(in_layout));
    *at++ = '"';
    for (; *(at += strcspn(at, "\"a")); at++)
        if (*at == '"')
            at = strchr(at + 1, '"');
        else if (!strncmp(at, in_type, strlen(in_type)))
            memset(at, ' ', strlen(in_type));
}

/* Without a version, the back end would call the module one of OpenCL C++. */
static void mark_as_opencl_c(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMMetadataRef zero = LLVMValueAsMetadata(LLVMConstNull(LLVMInt32TypeInContext(context))),
                    version = LLVMMDNodeInContext2(context, (LLVMMetadataRef[]){zero, zero}, 2);
    LLVMAddNamedMetadataOperand(module, "opencl.ocl.version", LLVMMetadataAsValue(context, version));
}

bytes bitcode_of_listing(bytes text, target_family family) {
    drop_initialisers(text.data);
    if (family == FAMILY_SPIRV)
        drop_code_space(text.data);
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext2(LLVMContextCreate(),
                              LLVMCreateMemoryBufferWithMemoryRange(text.data, text.size, "listing", true),
                              &module, &message))
        fail_inside(message);
    if (family == FAMILY_SPIRV)
        mark_as_opencl_c(module);
    LLVMSetTarget(module, family_triple(family));
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    return (bytes){(char *)LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)};
}
