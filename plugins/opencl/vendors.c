/* An ICD loader skips a runtime that does not load, and says nothing. So this reads the loader's files, and
 * tries their libraries again. */
#include "driver.h"
#include "opencl.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kp_status try_library(const char *name) {
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the loader has just opened the same name. */
    if (dlopen(name, RTLD_LAZY | RTLD_LOCAL))
        return KP_OK;
    const char *reason = dlerror();
    return kp_fail(KP_ERR_UNAVAILABLE, "the OpenCL runtime %s does not load: %s%s", name, reason,
                   strstr(reason, "libstdc++.so.6: version")
                       ? "; that C++ library is too old, so name the runtime's own in LD_PRELOAD"
                       : "");
}

static kp_status try_file(const char *path) {
    char name[PATH_MAX] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return KP_OK;
    if (fgets(name, sizeof name, file))
        name[strcspn(name, "\r\n")] = '\0';
    fclose(file);
    return *name ? try_library(name) : KP_OK;
}

static kp_status try_folder(const char *folder, const char *below) {
    char pattern[PATH_MAX];
    glob_t found;
    kp_status status = KP_OK;
    snprintf(pattern, sizeof pattern, "%s%s/*.icd", folder, below);
    if (glob(pattern, 0, NULL, &found))
        return KP_OK;
    for (size_t i = 0; !status && i < found.gl_pathc; i++)
        status = try_file(found.gl_pathv[i]);
    globfree(&found);
    return status;
}

kp_status kp_cl_check_vendors(void *loader) {
    const char *chosen = secure_getenv("OCL_ICD_VENDORS"), *usual = secure_getenv("OPENCL_VENDOR_PATH");
    const char *ending = chosen ? strrchr(chosen, '.') : NULL;
    char origin[PATH_MAX];
    if (chosen && *chosen)
        return ending && !strcmp(ending, ".icd") ? try_file(chosen)
               : strstr(basename(chosen), ".so") ? try_library(chosen)
                                                 : try_folder(chosen, "");
    if (usual && *usual)
        return try_folder(usual, "");
    /* conda's loader looks in its own prefix. */
    if (!dlinfo(loader, RTLD_DI_ORIGIN, origin))
        KP_TRY(try_folder(origin, "/../etc/OpenCL/vendors"));
    return try_folder("/etc/OpenCL/vendors", "");
}
