#ifndef KP_QUIRKS_DEEP_FUNCTIONS_H
#define KP_QUIRKS_DEEP_FUNCTIONS_H

#include "kportcc/ir/steps.h"

/* They stand on either side of the optimiser. */
pass cut_into_pieces;
module_pass hide_pieces;

bool is_piece(LLVMValueRef function);

#endif
