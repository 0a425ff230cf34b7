#include "user_cache.h"
#include "os/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool make_private(const char *folder) {
    struct stat info;
    mkdir(folder, 0700);
    return !lstat(folder, &info) && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
           !(info.st_mode & 022);
}

bool kp_cache_folder(kp_cache_home home, char folder[KP_FOLDER_BYTES]) {
    static const char *const variables[] = {"XDG_CACHE_HOME", "HOME", "TMPDIR"};
    const char *top = home < KP_IN_TMP ? secure_getenv(variables[home]) : "/tmp";
    if (!top || *top != '/' || strlen(top) > KP_FOLDER_BYTES / 2)
        return false;
    int length = snprintf(folder, KP_FOLDER_BYTES, "%s%s", top, home == KP_IN_HOME ? "/.cache" : "");
    mkdir(folder, 0700);
    if (home < KP_IN_TMPDIR)
        snprintf(folder + length, 32, "/kport");
    else
        snprintf(folder + length, 32, "/kport-%u", geteuid());
    return make_private(folder);
}

bool kp_cache_store(const char *path, const void *bytes, size_t size) {
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int fd = kp_above_stdio(mkostemp(temporary, O_CLOEXEC));
    if (fd < 0)
        return false;
    bool is_written = kp_write_all(fd, bytes, size);
    if (!close(fd) && is_written && !rename(temporary, path))
        return true;
    unlink(temporary);
    return false;
}

uint64_t kp_hash(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}
