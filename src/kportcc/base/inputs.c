#include "inputs.h"
#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int record;
static off_t known_bytes;
static void *known;

static int compare_questions(const void *left, const void *right) {
    const input *a = left, *b = right;
    return a->answer.question != b->answer.question ? (int)a->answer.question - (int)b->answer.question
                                                    : strcmp(a->path, b->path);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void set_content(input *in, const char *text) {
    in->content = text;
    in->answer.content_size = strlen(text);
}

/* These give false with errno set. */
static bool read_content(input *in) {
    const int file = open(in->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bytes content;
    FILE *out = open_text(&content);
    char piece[1 << 14];
    ssize_t got;
    while ((got = read(file, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)got, out);
    close_text(out);
    close(file);
    in->content = content.data;
    in->answer.content_size = content.size;
    return got == 0;
}

static bool look_at(input *in) {
    struct stat info;
    if (stat(in->path, &info))
        return false;
    /* A pipe may have no name of its own. */
    const char *real = realpath(in->path, NULL);
    in->real_path = real ? real : in->path;
    in->answer = (answer){ASK_PATH, (int32_t)(info.st_mode & S_IFMT), info.st_dev, info.st_ino,
                          .seconds = info.st_mtime};
    /* A device counts as empty, as /dev/null is. */
    return !(S_ISREG(info.st_mode) || S_ISFIFO(info.st_mode)) || read_content(in);
}

static bool list_folder(input *in) {
    struct dirent **entries;
    const int count = scandir(in->path, &entries, NULL, compare_names);
    if (count < 0)
        return false;
    bytes names;
    FILE *out = open_text(&names);
    for (int i = 0; i < count; i++)
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            fprintf(out, "%s/", entries[i]->d_name);
    close_text(out);
    set_content(in, names.data);
    return true;
}

static bool stamp(input *in) {
    struct stat info;
    if (stat(in->path, &info))
        return false;
    set_content(in, text_of("%jd %jd.%09ld %ju", (intmax_t)info.st_size, (intmax_t)info.st_mtime,
                            info.st_mtim.tv_nsec, (uintmax_t)info.st_ino));
    return true;
}

static bool name_working_folder(input *in) {
    const char *folder = getcwd(NULL, 0);
    if (folder)
        set_content(in, folder);
    return folder != NULL;
}

static bool tell_time(input *in) {
    const time_t now = time(NULL);
    set_content(in, text_of("%.24s", ctime(&now)));
    return true;
}

static input *find_out(question what, const char *path) {
    static bool (*const ways[ASK_TIME_IN_SOURCE + 1])(input *) = {look_at, list_folder, stamp,
                                                                  name_working_folder, tell_time};
    input *in = allocate(1, sizeof *in);
    const input blank = {{.question = what}, text_of("%s", path), "", ""};
    *in = blank;
    if (ways[what] && !ways[what](in)) {
        *in = blank;
        in->answer.kind = -errno;
    }
    in->answer.path_size = strlen(in->path);
    in->answer.real_path_size = strlen(in->real_path);
    return in;
}

static const char *take_text(const char **at, const char *end, uint64_t size) {
    const char *text = *at;
    if (size >= (uint64_t)(end - text) || text[size])
        die("the record of inputs is damaged");
    *at += size + 1;
    return text;
}

/* What the other processes have added. */
static void catch_up(void) {
    const off_t end_of_file = lseek(record, 0, SEEK_END);
    if (end_of_file <= known_bytes)
        return;
    const char *all = mmap(NULL, (size_t)end_of_file, PROT_READ, MAP_PRIVATE, record, 0);
    if (all == MAP_FAILED)
        die("cannot read the record of inputs: %s", strerror(errno));
    for (const char *at = all + known_bytes, *end = all + end_of_file; at < end;) {
        input *in = allocate(1, sizeof *in);
        if ((size_t)(end - at) < sizeof in->answer)
            die("the record of inputs is damaged");
        memcpy(&in->answer, at, sizeof in->answer);
        at += sizeof in->answer;
        in->path = take_text(&at, end, in->answer.path_size);
        in->real_path = take_text(&at, end, in->answer.real_path_size);
        in->content = take_text(&at, end, in->answer.content_size);
        tsearch(in, &known, compare_questions);
    }
    known_bytes = end_of_file;
}

static void append(const void *data, size_t size) {
    for (const char *at = data, *end = at + size; at < end;) {
        const ssize_t written = pwrite(record, at, (size_t)(end - at), known_bytes);
        if (written < 0)
            die("cannot write the record of inputs: %s", strerror(errno));
        at += written;
        known_bytes += written;
    }
}

static void set_lock(short type) {
    while (fcntl(record, F_SETLKW, &(struct flock){.l_type = type}))
        if (errno != EINTR)
            die("cannot lock the record of inputs: %s", strerror(errno));
}

static const input *recall(question what, const char *path) {
    const input *const *found =
        (const input *const *)tfind(&(input){{.question = what}, .path = path}, &known, compare_questions);
    return found ? *found : NULL;
}

const input *ask(question what, const char *path) {
    if (is_in_scratch(path))
        return find_out(what, path);
    if (*path && *path != '/' && *ask(ASK_WORKING_FOLDER, "")->content)
        path = text_of("%s/%s", ask(ASK_WORKING_FOLDER, "")->content, path);
    const input *in = recall(what, path);
    if (in)
        return in;
    set_lock(F_WRLCK);
    catch_up();
    in = recall(what, path);
    if (!in) {
        in = find_out(what, path);
        append(&in->answer, sizeof in->answer);
        append(in->path, in->answer.path_size + 1);
        append(in->real_path, in->answer.real_path_size + 1);
        append(in->content, in->answer.content_size + 1);
        tsearch(in, &known, compare_questions);
    }
    set_lock(F_UNLCK);
    return in;
}

const char *real_path(const char *path) {
    const input *in = ask(ASK_PATH, path);
    if (in->answer.kind >= 0)
        return in->real_path;
    errno = -in->answer.kind;
    return NULL;
}

void note_program(const char *path) {
    if (strcmp(ask(ASK_PROGRAM, path)->content, find_out(ASK_PROGRAM, path)->content) != 0)
        die("%s has changed since the sources were first read; compile them again", path);
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    const char *name = basename(library->dlpi_name);
    if (starts_with(name, "libLLVM") || starts_with(name, "libclang"))
        note_program(library->dlpi_name);
    return 0;
}

void open_record(const char *path) {
    const int file =
        path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : memfd_create("inputs", MFD_CLOEXEC);
    /* A standard stream that is closed must not lead here. */
    record = file < 0 ? file : fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (record < 0)
        die("cannot open %s: %s", path ? path : "a file in memory", strerror(errno));
    close(file);
    if (!path)
        return;
    const char *program = realpath("/proc/self/exe", NULL);
    note_program(program ? program : "/proc/self/exe");
    dl_iterate_phdr(note_library, NULL);
}
