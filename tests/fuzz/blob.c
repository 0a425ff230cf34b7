/* Each input gets a right size and checksum, or the fuzzer would never get past the header. */
#include "blob/blob.h"
#include "fuzz.h"

#include <string.h>

static void check_round_trip(kp_blob *blob) {
    size_t size, size_again;
    char error[KP_BLOB_ERROR_BYTES];
    kp_blob again;
    void *written = kp_blob_write(blob, &size);
    require(kp_blob_read(written, size, &again, error) == KP_OK);
    void *rewritten = kp_blob_write(&again, &size_again);
    require(size == size_again && !memcmp(written, rewritten, size));
    for (const kp_blob_kernel *k = blob->kernels; k < blob->kernels + blob->kernel_count; k++)
        for (uint32_t i = 0; i < k->arg_count; i++)
            require((uint64_t)k->args[i].offset + k->args[i].size <= k->arg_bytes &&
                    k->arg_bytes <= KP_MAX_ARG_BYTES);
    kp_blob_free(&again);
    free(written);
    free(rewritten);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char error[KP_BLOB_ERROR_BYTES];
    kp_blob blob;
    if (kp_blob_read(data, size, &blob, error) == KP_OK)
        kp_blob_free(&blob);
    if (size < KP_BLOB_HEADER_BYTES)
        return 0;
    unsigned char *sealed = memcpy(malloc(size), data, size);
    memcpy(sealed, KP_BLOB_MAGIC "\1\0\0", 12);
    memcpy(sealed + 16, &(uint64_t){size}, 8);
    memcpy(sealed + 12, &(uint32_t){kp_blob_checksum(sealed, size)}, 4);
    if (kp_blob_read(sealed, size, &blob, error) == KP_OK) {
        check_round_trip(&blob);
        kp_blob_free(&blob);
    }
    free(sealed);
    return 0;
}
