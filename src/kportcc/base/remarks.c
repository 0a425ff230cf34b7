#include "remarks.h"
#include "process.h"

#include <unistd.h>

static const char *remarks_path(const kernel *k, target_family family) {
    return scratch_path(
        text_of("%.200s-%u-%u.remarks-%d", k->spec.name, k->place.line, k->place.column, family));
}

void add_remark(const kernel *k, const remark *r) {
    FILE *file = fopen(remarks_path(k, r->family), "ae");
    if (!file || (fwrite(r, sizeof *r, 1, file) != 1) | fclose(file))
        die("cannot write the report");
}

void add_note(const program *p, const kernel *k, target_family family, remark_kind kind, const char *text) {
    remark r = {.kind = kind, .family = family};
    snprintf(r.text, sizeof r.text, "%s", text);
    if (p->options.reports)
        add_remark(k, &r);
}

remark_list read_remarks(const kernel *k) {
    remark_list all = {0};
    for (target_family family = 0; family < FAMILIES; family++) {
        bytes file = access(remarks_path(k, family), R_OK) ? (bytes){0} : read_file(remarks_path(k, family));
        for (size_t at = 0; at < file.size; at += sizeof(remark))
            PUSH(all, *(const remark *)(file.data + at));
    }
    return all;
}
