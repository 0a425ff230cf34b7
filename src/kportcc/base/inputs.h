/* All that kportcc learns from outside, it asks here. Each question is answered once for all its processes,
 * so they see the same files, whatever happens to those meanwhile. */
#ifndef KPORTCC_INPUTS_H
#define KPORTCC_INPUTS_H

#include <stdbool.h>
#include <stdint.h>

/* The Python package reads and writes the record too, in _inputs.py. */
typedef enum question {
    ASK_PATH,    /* what is there, and a file's content */
    ASK_LISTING, /* a folder's names in order, each with a `/` after it */
    ASK_PROGRAM, /* the size, time and inode of a part of the compiler */
    ASK_WORKING_FOLDER,
    ASK_TIME,
    ASK_TIME_IN_SOURCE /* has no answer */
} question;

typedef struct answer {
    uint32_t question;
    int32_t kind; /* the S_IFMT of its mode, or minus the errno */
    uint64_t device, inode;
    int64_t seconds;
    uint64_t path_size, real_path_size, content_size;
} answer;

/* In the record the three texts follow the answer, each with a NUL. */
typedef struct input {
    struct answer answer;
    const char *path, *real_path, *content;
} input;

/* The file's answers hold, and new ones are added to it. NULL stands for one that nobody keeps. */
void open_record(const char *path);
const input *ask(question what, const char *path);
/* NULL, with errno set, if nothing can be read there. */
const char *real_path(const char *path);
/* Ends kportcc if the record was begun with another file at that path. */
void note_program(const char *path);

#endif
