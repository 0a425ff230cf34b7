#ifndef KPORTCC_OPT_H
#define KPORTCC_OPT_H

#include "kportcc/ir/unit.h"

/* facts.c: what the front end and the analysis would have found, from an option's value. */
void describe_kernel(program *p, const char *text);
void describe_variable(program *p, const char *text);
void describe_variant(variant *v, const char *text);
/* A line for each kernel and variable, as those options spell them. */
void print_facts(const program *p);

#endif
