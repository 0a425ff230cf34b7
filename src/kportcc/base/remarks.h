/* What `--report` learns. The families run side by side, so each appends to a file for each kernel. */
#ifndef KPORTCC_REMARKS_H
#define KPORTCC_REMARKS_H

#include "program.h"

typedef enum remark_kind { REMARK_ADVICE, REMARK_LOOP, REMARK_NOTE, REMARK_NEEDS } remark_kind;

typedef struct remark {
    remark_kind kind;
    target_family family;
    char target[32], file[256], text[512]; /* a loop's says what its vectors pay for, or why it has none */
    unsigned line, lanes, registers;
    uint64_t stack_bytes;
} remark;

void add_remark(const kernel *k, const remark *r);
/* Adds advice or a note, if a report is wanted. */
void add_note(const program *p, const kernel *k, target_family family, remark_kind kind, const char *text);
typedef LIST(remark) remark_list;
remark_list read_remarks(const kernel *k);

#endif
