/* What kportcc and kport share. Both are short-lived, so they free nothing and end at the first failure. */
#ifndef KP_TOOL_H
#define KP_TOOL_H

#include "blob/blob.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
    }
#define PUSH(list, ...)                                                                                      \
    ((list).items = (__typeof__((list).items))make_room((void *)(list).items, (list).count,                  \
                                                        sizeof(__typeof__(*(list).items))),                  \
     (list).items[(list).count] = __VA_ARGS__, (list).count++)
#define FOR_EACH(item, list)                                                                                 \
    for (__typeof__(&*(list).items) item = (list).items; item && item < (list).items + (list).count; item++)

typedef LIST(const char *) words;

/* base.c */
__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
/* For PUSH. A zeroed item always follows the last, so a list of words is an argv. */
__attribute__((returns_nonnull)) void *make_room(void *items, size_t count, size_t size);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);
bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
bool is_identifier(const char *text);
bool has_word(words list, const char *word);
void push_all(words *list, words more);
#define PUSH_WORDS(list, ...)                                                                                \
    push_all(&(list), (words){(const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__}))})

typedef struct bytes {
    char *data; /* a NUL follows */
    size_t size;
} bytes;

/* A stream whose text is in `*out` once it is closed. */
FILE *open_text(bytes *out);
void close_text(FILE *stream);

/* files.c */
bytes read_file(const char *path);
kp_blob read_blob(const char *path);
/* Also checks it, as a reader would. */
bytes write_blob(kp_blob blob);
/* Writes beside `path`. Nothing is replaced before commit_outputs(), and an earlier exit leaves no trace. */
void stage_output(const char *path, bytes content);
void commit_outputs(void);
char *folder_of(const char *path);
/* A path from the folder of this program. */
char *beside_program(const char *relative);

#endif
