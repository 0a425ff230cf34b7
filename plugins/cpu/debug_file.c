/* perf, and a debugger that attaches or reads a core, find an image's symbols only in a file that is still
 * there. So images from `kportcc -g` are kept in the user's cache. */
#include "library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_SECONDS = 30 * 24 * 60 * 60 };

static const char prefix[] = "kernels-";

/* Code is run from here, so nobody else may be able to write to it. */
static bool make_private(const char *folder) {
    struct stat info;
    mkdir(folder, 0700);
    return !lstat(folder, &info) && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
           !(info.st_mode & 022);
}

static bool name_folder(int choice, char folder[PATH_MAX / 2]) {
    static const char *const variables[] = {"XDG_CACHE_HOME", "HOME", "TMPDIR"};
    const char *top = choice < 3 ? secure_getenv(variables[choice]) : "/tmp";
    if (!top || *top != '/' || strlen(top) > PATH_MAX / 4)
        return false;
    int length = snprintf(folder, PATH_MAX / 2, "%s%s", top, choice == 1 ? "/.cache" : "");
    mkdir(folder, 0700);
    if (choice < 2)
        snprintf(folder + length, 32, "/kport");
    else
        snprintf(folder + length, 32, "/kport-%u", geteuid());
    return make_private(folder);
}

static void remove_stale(const char *folder) {
    DIR *listing = opendir(folder);
    int at = listing ? dirfd(listing) : -1;
    struct stat info;
    for (const struct dirent *entry; at >= 0 && (entry = readdir(listing));)
        if (!strncmp(entry->d_name, prefix, sizeof prefix - 1) && !fstatat(at, entry->d_name, &info, 0) &&
            time(NULL) - info.st_mtime > KEPT_SECONDS)
            unlinkat(at, entry->d_name, 0);
    if (listing)
        closedir(listing);
}

static bool is_stored(const char *path, const char *bytes, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char part[4096];
    ssize_t got;
    while ((got = read(fd, part, sizeof part)) > 0 && (size_t)got <= size &&
           !memcmp(part, bytes, (size_t)got)) {
        bytes += got;
        size -= (size_t)got;
    }
    futimens(fd, NULL);
    close(fd);
    return got == 0 && size == 0;
}

static bool store(const char *path, const char *bytes, size_t size) {
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_written = kp_write_all(fd, bytes, size);
    if (!close(fd) && is_written && !rename(temporary, path))
        return true;
    unlink(temporary);
    return false;
}

void *kp_debug_file_load(const void *bytes, size_t size) {
    static const char section[] = ".debug_info";
    if (!memmem(bytes, size, section, sizeof section))
        return NULL;
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    void *handle = NULL;
    for (int choice = 0; choice < 4 && !handle; choice++) {
        char folder[PATH_MAX / 2], path[PATH_MAX];
        if (!name_folder(choice, folder))
            continue;
        snprintf(path, sizeof path, "%s/%s%016" PRIx64 ".so", folder, prefix, hash);
        if (is_stored(path, bytes, size) || store(path, bytes, size))
            handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        remove_stale(folder);
    }
    return handle;
}
