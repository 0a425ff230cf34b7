/* A dozen of LLVM's passes take time that grows with the square of a function's depth. So a function that is
 * far deeper than any ordinary one is cut into pieces, each of which calls the next. */
#ifndef KPORTCC_PIECES_H
#define KPORTCC_PIECES_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It leaves AMD's pieces external, or the optimiser would put the names of shared arrays back into them. */
void cut_into_pieces(LLVMModuleRef module, LLVMTargetMachineRef machine);
bool is_piece(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
#endif
