#ifndef KPORTCC_DRIVER_H
#define KPORTCC_DRIVER_H

#include "kportcc/ir/unit.h"

/* options.c */
options parse_options(char **arguments);

/* choice.c */
typedef struct choice {
    target_list built;
    target_list lowered; /* the family of each goes as far as its images, for its errors and its files */
} choice;

choice choose_work(const program *p, LLVMModuleRef analysed);

/* build.c */
bytes build_blob(const program *p, choice work);

/* pipeline.c */
void lower_family(unit *u);
/* Leaves the family's unit as it was. */
void build_target(const unit *family, const target *t, image_list *images);
words pass_names(void);

/* survey.c: gathers the remarks that only building for a target gives. */
void survey_target(const unit *family, const target *t);

/* report.c */
void print_report(const program *p);

#endif
