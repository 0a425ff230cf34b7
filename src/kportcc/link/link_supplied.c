/* Links in <kport/kernel/supplied>, which has the functions that not every target has a library for. Few
 * modules need any, and the others save a run of clang.
 * Expects: any IR.
 * Leaves: a definition of each of those that is used. */
#include "kportcc/front/frontend.h"
#include "kportcc/ir/math.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

static bool is_supplied(LLVMValueRef function) {
    static const char *others[] = {"div",    "ldiv",     "lldiv",    "memcmp",   "memchr",
                                   "strlen", "__mulsc3", "__muldc3", "__divsc3", "__divdc3"};
    const math_function *m = math_function_of(function);
    return m ? m->home == MATH_SUPPLIED : has_word((words){others, COUNT(others)}, name_of(function));
}

void link_supplied(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && is_supplied(f)) {
            link_library(u->module, read_module(compile_supplied(&u->program->options, u->family)));
            return;
        }
}
