/* perf, and a debugger that attaches or reads a core, find an image's symbols only in a file that is still
 * there. So images from `kportcc -g` are kept in the user's cache. */
#include "library.h"
#include "user_cache.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_SECONDS = 30 * 24 * 60 * 60 };

static const char prefix[] = "kernels-";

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

void *kp_debug_file_load(const void *bytes, size_t size) {
    static const char section[] = ".debug_info";
    if (!memmem(bytes, size, section, sizeof section))
        return NULL;
    uint64_t hash = kp_hash(bytes, size);
    void *handle = NULL;
    for (kp_cache_home home = 0; home < KP_CACHE_HOMES && !handle; home++) {
        char folder[KP_FOLDER_BYTES], path[PATH_MAX];
        if (!kp_cache_folder(home, folder))
            continue;
        snprintf(path, sizeof path, "%s/%s%016" PRIx64 ".so", folder, prefix, hash);
        if (is_stored(path, bytes, size) || kp_cache_store(path, bytes, size))
            handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        remove_stale(folder);
    }
    return handle;
}
