/* Lists of named passes, and running them. */
#ifndef KPORTCC_STEPS_H
#define KPORTCC_STEPS_H

#include "llvm_passes.h"
#include "unit.h"

/* The kinds of image. A pass for NO_IMAGE runs only within another, or alone in kport-opt. */
enum { NO_IMAGE, PLAIN = 1, CHECKED = 2, PTX = 4, AMD = 8, SPIRV = 16 };
enum { CPU = PLAIN | CHECKED, GPU = PTX | AMD | SPIRV, ALL = CPU | GPU };

/* The languages of the sources. */
enum { IN_C = 1 << LANGUAGE_C, IN_CUDA = 1 << LANGUAGE_CUDA, IN_HIP = 1 << LANGUAGE_HIP };
enum { IN_CPP = 1 << LANGUAGE_CPP | IN_CUDA | IN_HIP, IN_ANY = IN_C | IN_CPP };

typedef void module_pass(LLVMModuleRef module);

typedef struct step {
    unsigned images;
    const char *name;
    pass *on_unit;
    module_pass *on_module;
    function_pass *on_function;
    const char *llvm_passes;
    unsigned each_source; /* before linking: it runs on the module of each source in these languages */
} step;

typedef LIST(const step) step_list;

#define IF_OF_TYPE(type, f) _Generic(f, type *: (f), default: NULL)
#define RUN(f) .name = #f, IF_OF_TYPE(pass, f), IF_OF_TYPE(module_pass, f), IF_OF_TYPE(function_pass, f)
#define STEPS(array) {array, COUNT(array)}

unsigned kind_of_image(target_family family, bool is_checked);

/* Those that are for the unit's kind of image. */
void run_steps(step_list steps, unit *u);
void run_step(const step *s, unit *u);

/* If it is set, run_steps() shows it each unit that a step is about to get. */
extern void (*watch_steps)(const step *next, unit *u);

/* Its module, or before linking that of each source. */
void print_unit(const unit *u, FILE *out);

#endif
