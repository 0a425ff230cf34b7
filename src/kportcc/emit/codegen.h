/* From a unit's IR to an image. */
#ifndef KPORTCC_CODEGEN_H
#define KPORTCC_CODEGEN_H

#include "kportcc/ir/unit.h"

LLVMTargetMachineRef machine_for(target_family family, const char *cpu, const char *features, int level);
/* Gives the unit its machine, and moves each function to that processor. */
void retarget(unit *u, const char *cpu, const char *features, int level);
/* An image with the module's entries, and no code yet. */
kp_blob_image describe_image(const unit *u, kp_image_kind kind);
/* No pass may run on the module afterwards. */
bytes emit(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type);
bytes link_shared(const char *name, bytes object, words flags);
void add_image(const unit *u, kp_blob_image image, bytes code);

#endif
