#include "frontend.h"
#include "kportcc/base/inputs.h"

#include <errno.h>
#include <string.h>

static const char *resolved(const char *path) {
    const char *whole = real_path(path);
    if (!whole)
        die("cannot find %s: %s", path, strerror(errno));
    return whole;
}

/* A source that is a link has the headers beside it, and not those beside its target. */
static const char *in_resolved_folder(const char *path) {
    const char *folder = resolved(folder_of(path));
    return text_of("%s/%s", folder[1] ? folder : "", basename(path));
}

static const char *relative_to(const char *folder, const char *path) {
    folder = text_of("%s/", folder[1] ? folder : "");
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    path += shared;
    for (const char *slash = folder + shared; (slash = strchr(slash, '/')); slash++)
        path = text_of("../%s", path);
    return path;
}

/* A header name has no escapes, so the way round a quote is the other kind of bracket. */
const char *include_line(const char *path, const char *folder) {
    const char *whole = folder ? resolved(path) : in_resolved_folder(path),
               *name = folder ? relative_to(resolved(folder), whole) : whole;
    if (!strpbrk(name, "\"\r\n"))
        return text_of("#include \"%s\"", name);
    if (!strpbrk(whole, ">\r\n"))
        return text_of("#include <%s>", whole);
    die("C cannot include %s; rename it", whole);
}
