#include "tool.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    const char *path, *temporary;
} output;

static LIST(output) staged;

bytes read_file(const char *path) {
    char error[KP_BLOB_ERROR_BYTES];
    void *data = NULL;
    size_t size = 0;
    if (kp_read_file(path, &data, &size, error))
        die("%s: %s", path, error);
    return (bytes){data, size};
}

static void discard_outputs(void) {
    FOR_EACH(file, staged)
        unlink(file->temporary);
}

void stage_output(const char *path, bytes content) {
    struct stat info;
    if (!stat(path, &info) && !S_ISREG(info.st_mode))
        die("cannot write %s: it is not a plain file", path);
    const char *temporary = text_of("%s/.kport-%d-%zu.tmp", folder_of(path), (int)getpid(), staged.count);
    FILE *file = fopen(temporary, "wxe");
    if (!file)
        die("cannot write %s: %s", path, strerror(errno));
    if (!staged.count)
        atexit(discard_outputs);
    PUSH(staged, (output){path, temporary});
    bool is_written = fwrite(content.data, 1, content.size, file) == content.size;
    if (fclose(file) || !is_written)
        die("cannot write %s: %s", path, strerror(errno));
}

void commit_outputs(void) {
    FOR_EACH(file, staged)
        if (rename(file->temporary, file->path))
            die("cannot write %s: %s", file->path, strerror(errno));
    staged.count = 0;
}

char *folder_of(const char *path) {
    return dirname(text_of("%s", path));
}

char *beside_program(const char *relative) {
    const char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        die("cannot find this program's own folder: %s", strerror(errno));
    return text_of("%s/%s", folder_of(program), relative);
}

static kp_blob parse_blob(const char *what, bytes content) {
    char error[KP_BLOB_ERROR_BYTES];
    kp_blob blob;
    if (kp_blob_read(content.data, content.size, &blob, error))
        die("%s: %s", what, error);
    return blob;
}

kp_blob read_blob(const char *path) {
    return parse_blob(path, read_file(path));
}

bytes write_blob(kp_blob blob) {
    bytes content;
    content.data = kp_blob_write(&blob, &content.size);
    if (!content.data)
        die("out of memory");
    parse_blob("the result would not load", content);
    return content;
}
