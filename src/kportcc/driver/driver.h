#ifndef KPORTCC_DRIVER_H
#define KPORTCC_DRIVER_H

#include "kportcc/ir/steps.h"

/* options.c */
typedef enum command_form { WITH_OUTPUT, WITHOUT_OUTPUT } command_form;
options parse_options(char **arguments, command_form form);

/* choice.c */
typedef struct choice {
    target_list built;
    target_list lowered; /* the family of each goes as far as its images, for its errors and its files */
} choice;

choice choose_work(const program *p, LLVMModuleRef analysed);

/* reading.c: fills in the kernels and the variables. */
choice read_program(program *p);

/* build.c */
bytes build_blob(const program *p, choice work);

/* pipeline.c */
unit lower_family(program *p, target_family family);
/* Leaves the family's unit as it was. */
void build_target(const unit *family, const target *t, image_list *images);
words pass_names(void);
/* An error for a name that no pass has. */
const step *find_step(const char *name);
/* An error unless the pass runs for one of these kinds of image. */
void require_image(const char *name, unsigned kinds);

/* survey.c: gathers the remarks that only building for a target gives. */
void survey_target(const unit *family, const target *t);

/* report.c */
void print_report(const program *p);

#endif
