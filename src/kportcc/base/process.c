#include "process.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

static char *scratch_root, *scratch;

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static sigset_t interruptions(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGQUIT);
    sigaddset(&set, SIGTERM);
    return set;
}

void hold_interruptions(void) {
    sigset_t set = interruptions();
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static void make_scratch(void) {
    const char *folder = getenv("TMPDIR");
    scratch = text_of("%s/kportcc-XXXXXX", folder && *folder ? folder : "/tmp");
    scratch_root = mkdtemp(scratch) ? realpath(scratch, NULL) : NULL;
    if (!scratch_root)
        die("cannot make a scratch folder in %s: %s; set TMPDIR to a writable one", folder_of(scratch),
            strerror(errno));
    scratch = scratch_root;
}

static bool is_crash(int number) {
    return number == SIGSEGV || number == SIGABRT || number == SIGBUS || number == SIGILL ||
           number == SIGFPE || number == SIGTRAP;
}

static _Noreturn void supervise(pid_t worker, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(worker, number);
    }
    /* Each process dies with its parent, and is then this one's to wait for. */
    while (wait(NULL) > 0) {
    }
    nftw(scratch, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    if (WIFSIGNALED(status) && is_crash(WTERMSIG(status)))
        die("the compiler crashed. The fault is kport's, not the kernel's: please report it, with "
            "the source");
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, awaited, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

void start_work(void) {
    sigset_t awaited = interruptions(), before;
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    make_scratch();
    pid_t worker = start_child();
    if (worker)
        supervise(worker, &awaited);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

const char *scratch_path(const char *name) {
    return text_of("%s/%s", scratch, name);
}

bool is_in_scratch(const char *path) {
    return scratch_root && starts_with(path, scratch_root);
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
        die("cannot write %s: %s; TMPDIR can name another folder", path, strerror(errno));
    return path;
}

void stop_if_scratch_is_full(void) {
    enum { LEAST_BYTES = 1 << 20, LEAST_FILES = 8 };
    struct statvfs disk;
    if (!statvfs(scratch, &disk) && ((disk.f_blocks && disk.f_bavail * disk.f_frsize < LEAST_BYTES) ||
                                     (disk.f_files && disk.f_favail < LEAST_FILES)))
        die("cannot write in %s: %s; TMPDIR can name another folder", folder_of(scratch), strerror(ENOSPC));
}

pid_t start_child(void) {
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        die("cannot start a process: %s", strerror(errno));
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
        _exit(1);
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

/* What it prints goes to memory, where a full disk does it no harm. NULL data if it fails. */
static bytes run(runner *way, words command, bool takes_errors) {
    const int memory = memfd_create("output", MFD_CLOEXEC);
    if (memory < 0)
        die("cannot make a file in memory: %s", strerror(errno));
    pid_t child = start_child();
    if (child == 0) {
        if (dup2(memory, STDOUT_FILENO) < 0 || (takes_errors && dup2(memory, STDERR_FILENO) < 0))
            _exit(1);
        way(command.items, command.count);
        _exit(1);
    }
    const ending how = await_child(child);
    if (how == FAULTED && !takes_errors)
        fprintf(stderr, "kportcc: error: %s crashed. Please report it, with the source\n",
                basename(command.items[0]));
    const bytes printed = how == SUCCEEDED ? read_file(text_of("/proc/self/fd/%d", memory)) : (bytes){0};
    close(memory);
    return printed;
}

const char *run_into_scratch(runner *way, words command, const char *name) {
    const bytes printed = run(way, command, false);
    return printed.data ? write_scratch(name, printed) : NULL;
}

static void execute(const char *const *command, size_t count) {
    (void)count;
    execvp(command[0], (char *const *)command);
}

const char *output_of(words command) {
    const bytes printed = run(execute, command, true);
    return printed.data ? printed.data : "";
}
