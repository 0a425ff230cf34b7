/* Built programs, kept on disk. An entry is a hash of the rest, the whole key, and the runtime's binary. The
 * key is the device's identity and the image, so two that share a file's name are still told apart. Whatever
 * goes wrong here only costs a build. */
#include "blob/blob.h"
#include "opencl.h"
#include "user_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 256 << 20, MOST_ENTRIES = 2048, HASH_BYTES = sizeof(uint64_t) };

static const char prefix[] = "opencl-";

typedef struct entry {
    char folder[KP_FOLDER_BYTES], path[PATH_MAX];
    unsigned char *bytes;
    size_t key_end;
} entry;

/* Fills in the key, and leaves room for a binary. The caller frees `bytes`. */
static bool start_entry(const kp_cl_device *device, const kp_image *image, size_t binary_bytes, entry *e) {
    bool has_folder =
        device->caches_programs && (kp_cache_folder(KP_IN_XDG_CACHE, e->folder) ||
                                    (!getenv("XDG_CACHE_HOME") && kp_cache_folder(KP_IN_HOME, e->folder)));
    size_t identity_bytes = strlen(device->identity) + 1;
    e->key_end = HASH_BYTES + identity_bytes + sizeof image->size + image->size;
    e->bytes = has_folder ? malloc(e->key_end + binary_bytes) : NULL;
    if (!e->bytes)
        return false;
    void *at = mempcpy(e->bytes + HASH_BYTES, device->identity, identity_bytes);
    memcpy(mempcpy(at, &image->size, sizeof image->size), image->bytes, image->size);
    snprintf(e->path, sizeof e->path, "%s/%s%016" PRIx64, e->folder, prefix,
             kp_hash(e->bytes + HASH_BYTES, e->key_end - HASH_BYTES));
    return true;
}

static bool is_whole(const entry *e, const unsigned char *stored, size_t size) {
    if (size <= e->key_end ||
        memcmp(stored + HASH_BYTES, e->bytes + HASH_BYTES, e->key_end - HASH_BYTES) != 0)
        return false;
    uint64_t hash = kp_hash(stored + HASH_BYTES, size - HASH_BYTES);
    return !memcmp(stored, &hash, HASH_BYTES);
}

static cl_program build_binary(const kp_cl_device *device, const unsigned char *binary, size_t size) {
    cl_program program =
        cl.clCreateProgramWithBinary(device->context, 1, &device->id, &size, &binary, NULL, NULL);
    if (!program || !cl.clBuildProgram(program, 1, &device->id, device->build_options, NULL, NULL))
        return program;
    cl.clReleaseProgram(program);
    return NULL;
}

cl_program kp_cl_cache_find(const kp_cl_device *device, const kp_image *image) {
    entry e;
    char error[KP_BLOB_ERROR_BYTES];
    void *stored = NULL;
    size_t size = 0;
    cl_program program = NULL;
    if (start_entry(device, image, 0, &e) && !kp_read_file(e.path, &stored, &size, error) &&
        is_whole(&e, stored, size))
        program = build_binary(device, (unsigned char *)stored + e.key_end, size - e.key_end);
    if (program)
        utimensat(AT_FDCWD, e.path, NULL, 0);
    free(stored);
    free(e.bytes);
    return program;
}

/* False once the cache is within its bounds. What a killed process left half written counts too. */
static bool evict_one(DIR *listing) {
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_use = 0;
    off_t bytes = 0;
    int count = 0, folder = dirfd(listing);
    struct stat info;
    rewinddir(listing);
    for (const struct dirent *file; folder >= 0 && (file = readdir(listing));) {
        if (strncmp(file->d_name, prefix, sizeof prefix - 1) != 0 ||
            fstatat(folder, file->d_name, &info, 0) || !S_ISREG(info.st_mode))
            continue;
        bytes += info.st_size;
        if (!count++ || info.st_mtime < oldest_use) {
            oldest_use = info.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", file->d_name);
        }
    }
    return (bytes > MOST_BYTES || count > MOST_ENTRIES) && !unlinkat(folder, oldest, 0);
}

static void trim(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    while (evict_one(listing)) {
    }
    closedir(listing);
}

void kp_cl_cache_keep(const kp_cl_device *device, const kp_image *image, cl_program program) {
    size_t size = 0;
    entry e;
    if (!device->caches_programs ||
        cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size ||
        size + image->size > MOST_BYTES / 2 || !start_entry(device, image, size, &e))
        return;
    unsigned char *binary = e.bytes + e.key_end;
    if (!cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL)) {
        uint64_t hash = kp_hash(e.bytes + HASH_BYTES, e.key_end + size - HASH_BYTES);
        memcpy(e.bytes, &hash, HASH_BYTES);
        if (kp_cache_store(e.path, e.bytes, e.key_end + size))
            trim(e.folder);
    }
    free(e.bytes);
}
