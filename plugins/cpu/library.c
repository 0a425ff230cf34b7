#include "library.h"
#include "os/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

/* dlopen() goes by name, and descriptor numbers come round again, so this spells the file's inode into the
 * path in steps that lead nowhere. The process is named by number because a debugger opens the path too. */
static bool name_descriptor(int fd, char path[PATH_MAX]) {
    struct stat info;
    char process[32] = "";
    if (fstat(fd, &info) || readlink("/proc/self", process, sizeof process - 1) <= 0)
        return false;
    int length = snprintf(path, PATH_MAX, "/proc/%s/fd/", process);
    for (ino_t bits = info.st_ino; bits; bits /= 2)
        length += snprintf(path + length, (size_t)(PATH_MAX - length), "%s", bits & 1 ? "./" : "/");
    snprintf(path + length, (size_t)(PATH_MAX - length), "%d", fd);
    return access(path, R_OK) == 0;
}

static int open_in_memory(char path[PATH_MAX]) {
    int fd = memfd_create("kport-image", MFD_CLOEXEC | MFD_EXEC);
    if (fd < 0 && errno == EINVAL) /* before Linux 6.3 */
        fd = memfd_create("kport-image", MFD_CLOEXEC);
    fd = kp_above_stdio(fd);
    if (fd < 0 || name_descriptor(fd, path))
        return fd;
    close(fd);
    return -1;
}

static int open_on_disk(char path[PATH_MAX]) {
    const char *folder = secure_getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/kport-XXXXXX", folder && *folder ? folder : "/tmp");
    return kp_above_stdio(mkostemp(path, O_CLOEXEC));
}

kp_status kp_library_load(const void *bytes, size_t size, void **out_handle) {
    void *handle = kp_debug_file_load(bytes, size);
    if (handle) {
        *out_handle = handle;
        return KP_OK;
    }
    char path[PATH_MAX];
    int fd = open_in_memory(path);
    bool is_on_disk = fd < 0;
    if (is_on_disk)
        fd = open_on_disk(path);
    kp_status status = KP_OK;
    if (fd < 0 || !kp_write_all(fd, bytes, size))
        status = kp_fail(KP_ERR_IO, "cannot store the image for loading, in memory or in $TMPDIR: %s",
                         strerror(errno));
    else
        handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!status && !handle)
        status = kp_fail(KP_ERR_DRIVER, "the system's loader says: %s", dlerror());
    if (fd >= 0 && is_on_disk)
        unlink(path);
    if (fd >= 0)
        close(fd);
    if (!status)
        *out_handle = handle;
    return status;
}
