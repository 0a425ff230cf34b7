#include "process.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

static char *scratch;
static pid_t owner;

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    if (getpid() == owner)
        nftw(scratch, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch) {
        const char *folder = getenv("TMPDIR");
        scratch = text_of("%s/kportcc-XXXXXX", folder && *folder ? folder : "/tmp");
        if (!mkdtemp(scratch))
            die("cannot make a scratch folder in %s: %s; set TMPDIR to a writable one", folder_of(scratch),
                strerror(errno));
        owner = getpid();
        atexit(remove_scratch);
    }
    return text_of("%s/%s", scratch, name);
}

void enter_scratch(const char *name) {
    scratch = (char *)scratch_path(name);
    if (mkdir(scratch, 0700) && errno != EEXIST)
        die("cannot make %s: %s", scratch, strerror(errno));
}

const char *write_scratch(const char *name, bytes content) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file))
        die("cannot write %s: %s", path, strerror(errno));
    return path;
}

pid_t start_child(void) {
    pid_t child = fork();
    if (child < 0)
        die("cannot start a process: %s", strerror(errno));
    return child;
}

ending await_child(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            die("cannot wait for a process: %s", strerror(errno));
    /* Only the kernel sends this one, for want of memory. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        fputs("kportcc: error: a process was killed; is there too little memory?\n", stderr);
        return REFUSED;
    }
    return status == 0 ? SUCCEEDED : WIFEXITED(status) && WEXITSTATUS(status) == 1 ? REFUSED : FAULTED;
}

void fail_inside(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    _exit(EX_SOFTWARE);
}

bool run(words command) {
    pid_t child;
    int code = posix_spawn(&child, command.items[0], NULL, NULL, (char *const *)command.items, environ);
    if (code)
        die("cannot run %s: %s; kportcc needs clang " KP_LLVM_MAJOR, command.items[0], strerror(code));
    return await_child(child) == SUCCEEDED;
}
