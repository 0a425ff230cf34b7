#include "blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_all(int fd, char **bytes, size_t *size) {
    struct stat info;
    if (fstat(fd, &info))
        return errno;
    if (info.st_size > KP_BLOB_MAX_BYTES)
        return EFBIG;
    for (size_t capacity = (size_t)info.st_size + 4096;; capacity *= 2) {
        if (capacity > KP_BLOB_MAX_BYTES)
            capacity = KP_BLOB_MAX_BYTES + 1;
        char *grown = realloc(*bytes, capacity);
        if (!grown)
            return ENOMEM;
        *bytes = grown;
        while (*size < capacity) {
            ssize_t got = read(fd, grown + *size, capacity - *size);
            if (got < 0 && errno != EINTR)
                return errno;
            if (got == 0) {
                grown[*size] = '\0';
                return 0;
            }
            *size += got > 0 ? (size_t)got : 0;
        }
        if (*size > KP_BLOB_MAX_BYTES)
            return EFBIG;
    }
}

kp_status kp_read_file(const char *path, void **out_bytes, size_t *out_size,
                       char error[KP_BLOB_ERROR_BYTES]) {
    char *bytes = NULL;
    size_t size = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int code = fd < 0 ? errno : read_all(fd, &bytes, &size);
    if (fd >= 0)
        close(fd);
    if (code == 0) {
        *out_bytes = bytes;
        *out_size = size;
        return KP_OK;
    }
    free(bytes);
    if (code == EFBIG) {
        snprintf(error, KP_BLOB_ERROR_BYTES, "the file is over the limit of %d bytes", KP_BLOB_MAX_BYTES);
        return KP_ERR_LIMIT;
    }
    snprintf(error, KP_BLOB_ERROR_BYTES, "cannot read it: %s", strerror(code));
    return code == ENOMEM ? KP_ERR_NOMEM : KP_ERR_IO;
}
