/* Files that kport keeps in the user's cache. Code is run from them, so nobody else may be able to write
 * there. */
#ifndef KP_PLUGINS_USER_CACHE_H
#define KP_PLUGINS_USER_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KP_FOLDER_BYTES = PATH_MAX / 2 };

/* In the order of preference. */
typedef enum kp_cache_home {
    KP_IN_XDG_CACHE,
    KP_IN_HOME,
    KP_IN_TMPDIR,
    KP_IN_TMP,
    KP_CACHE_HOMES
} kp_cache_home;

/* Makes it if need be. False if there is none, or it is not private. */
bool kp_cache_folder(kp_cache_home home, char folder[KP_FOLDER_BYTES]);
/* A reader sees all of the file or none. */
bool kp_cache_store(const char *path, const void *bytes, size_t size);
/* FNV-1a. A change of any one byte changes it. */
uint64_t kp_hash(const void *bytes, size_t size);

#endif
