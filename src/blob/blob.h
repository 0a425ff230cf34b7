/* The fat binary in memory, with its reader and writer. docs/blob.md specifies the bytes. */
#ifndef KP_BLOB_H
#define KP_BLOB_H

#include <kport/plugin.h>

enum {
    KP_BLOB_VERSION = 1,
    KP_BLOB_HEADER_BYTES = 24,
    KP_BLOB_MAX_BYTES = 1 << 30,
    KP_BLOB_MAX_KERNELS = 16384,
    KP_BLOB_MAX_VARIABLES = 16384,
    KP_BLOB_MAX_IMAGES = 1024,
    KP_BLOB_MAX_TYPES = 16384,
    KP_BLOB_MAX_NAME = 1024,
    KP_BLOB_MAX_VARIABLE_BYTES = 1 << 30,
    KP_BLOB_MAX_ARG_ALIGNMENT = 64,
    KP_BLOB_ERROR_BYTES = 256
};

#define KP_BLOB_MAGIC "\x89KPB\r\n\x1a\n"

enum {
    KP_RECORD_KERNEL = 1,
    KP_RECORD_VARIABLE = 2,
    KP_RECORD_IMAGE = 3,
    KP_RECORD_TABLES = 4,
    KP_RECORD_TYPE = 5
};
enum { KP_RECORD_REQUIRED = 1 };
enum { KP_IMAGE_PACKED = 1 };
/* The kind under which an HSACO that `takes_sizes` is stored, so that an older runtime skips it. */
enum { KP_IMAGE_SIZED_HSACO = 8 };
enum { KP_VARIABLE_CONSTANT = 1 };
enum { KP_POINTER_RESTRICT = 1 };
/* A simple entry that needs whole warps, if it uses any, and that may read its image's copies of the constant
 * variables. A copy's symbol is this, and the variable's offset. */
enum { KP_ENTRY_LEAN = 3 };
#define KP_CONSTANT_COPY "kp_detail_constant_"
/* These kinds are no entries. One comes before a host image's general entry, and says which division
 * `kp_over` had best choose. */
enum { KP_ADVICE_THREADS = 4, KP_ADVICE_RUNS_ALONG_Y = 5, KP_ADVICE_RUNS_ALONG_Z = 6 };

/* A pointer among the arguments, or inside one. */
typedef struct kp_blob_pointer {
    uint32_t offset;
    const char *name;
    uint32_t flags;
} kp_blob_pointer;

typedef struct kp_blob_kernel {
    const char *name;
    uint32_t rank, uses, warp_sizes;
    kp_schedule schedule;
    uint64_t max_block, static_shared_bytes;
    uint32_t arg_count, arg_bytes;
    kp_arg *args; /* kp_blob_read() adds one more, for a kp_gpu_sizes */
    kp_field *params;
    const char *place; /* "file:line"; NULL or "" for a packed kernel */
    uint32_t pointer_count;
    kp_blob_pointer *pointers;
} kp_blob_kernel;

/* A device global or constant: a part of the one allocation that a module has for them. */
typedef struct kp_blob_variable {
    const char *name;
    uint32_t flags;
    uint64_t offset, size;
    uint64_t initial_size; /* the rest starts as zero */
    const void *initial;
    const kp_type_info *type;
} kp_blob_variable;

/* The 8 bytes at `at` in the module's globals start as the address of the byte at `target`. */
typedef struct kp_blob_address {
    uint64_t at, target;
} kp_blob_address;

/* The constants that some images expect in the module's globals, after the variables. */
typedef struct kp_blob_tables {
    uint64_t offset, size;
    const void *bytes;
    uint64_t address_count;
    kp_blob_address *addresses; /* in these tables and in the variables */
} kp_blob_tables;

typedef struct kp_blob_entry {
    uint32_t kernel, kind;
    uint64_t stack_bytes;
    const char *symbol;
} kp_blob_entry;

typedef struct kp_blob_image {
    kp_image code;
    uint32_t flags;
    uint32_t features;  /* what a device needs to load it at all */
    uint32_t warp_size; /* 0 if it runs with any */
    uint32_t entry_count;
    kp_blob_entry *entries;
    uint32_t tables;  /* counted from 1, or 0 for none */
    bool takes_sizes; /* each entry does, as a kp_gpu_sizes */
} kp_blob_image;

typedef struct kp_blob {
    uint32_t kernel_count, variable_count, image_count, tables_count;
    uint32_t unknown_records;
    kp_blob_kernel *kernels;
    kp_blob_variable *variables;
    kp_blob_image *images;
    kp_blob_tables *tables;
    uint32_t type_count;
    kp_type_info *types; /* A field or a variable may also have a type from kp_spelled_type(). */
} kp_blob;

/* Checks all of a blob. Its strings and images point into `bytes`; kp_blob_free() frees the rest. */
kp_status kp_blob_read(const void *bytes, size_t size, kp_blob *out, char error[KP_BLOB_ERROR_BYTES]);
void kp_blob_free(kp_blob *blob);

/* Where the blob has the first value of these 8 bytes of the globals, or NULL. */
const void *kp_blob_address_bytes(const kp_blob *blob, const kp_blob_tables *tables, uint64_t at);

/* spelled.c */
const kp_type_info *kp_unknown_type(void);
/* The type of a parameter that the blob only spells. One that is not plainly a number, or a
 * pointer to numbers, is opaque or points to that. */
const kp_type_info *kp_spelled_type(const char *spelling, bool is_pointer, uint64_t size);

/* Returns bytes to free(), or NULL when out of memory. */
void *kp_blob_write(const kp_blob *blob, size_t *out_size);

/* Reads a file or pipe of at most KP_BLOB_MAX_BYTES, for the caller to free(). A NUL follows the bytes. */
kp_status kp_read_file(const char *path, void **out_bytes, size_t *out_size, char error[KP_BLOB_ERROR_BYTES]);

/* The checksum that belongs in the header of these bytes. */
uint32_t kp_blob_checksum(const void *bytes, size_t size);

/* NULL for a kind that this version does not know. */
const char *kp_image_kind_name(uint32_t kind);
const char *kp_value_kind_name(kp_value_kind kind);

/* From 1, or 0 for a type that is not one of the blob's. */
static inline uint32_t kp_type_number(const kp_blob *blob, const kp_type_info *type) {
    uintptr_t index = ((uintptr_t)type - (uintptr_t)blob->types) / sizeof *type;
    return index < blob->type_count ? (uint32_t)index + 1 : 0;
}

static inline bool kp_has_fields(const kp_type_info *type) {
    return type->kind == KP_VALUE_STRUCT || type->kind == KP_VALUE_UNION;
}

static inline bool kp_image_has_checks(const kp_image *code) {
    return code->kind == KP_IMAGE_CHECKED || code->kind == KP_IMAGE_GUARDED;
}

static inline uint64_t kp_align_up(uint64_t n, uint64_t alignment) {
    return (n + alignment - 1) / alignment * alignment;
}

#endif
