/* Learns what each kernel reaches, from host bitcode that no pass has touched. */
#ifndef KPORTCC_ANALYSIS_H
#define KPORTCC_ANALYSIS_H

#include "kportcc/ir/symbols.h"

/* analysis.c */
void analyse(program *p, LLVMModuleRef module);

/* marks.c: the values of KP_MAX_BLOCK, KP_WARP_SIZE and KP_SCHEDULE. */
void read_marks(program *p, LLVMModuleRef module);

/* variables.c: the offsets and first values of the device variables. */
void lay_out_variables(program *p, LLVMModuleRef module);

/* refusals.c: an error at each line of a kernel that a GPU could not run. */
void refuse_unportable(const program *p, const kernel *k, values reached);
/* An error if the variable's initialiser leads to anything but tables and device variables. */
void refuse_host_addresses(const program *p, LLVMValueRef global, place where);

#endif
