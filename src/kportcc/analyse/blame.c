#include "blame.h"
#include "kportcc/front/frontend.h"

#include <llvm-c/DebugInfo.h>
#include <stdarg.h>

typedef LIST(place) place_list;

static place place_of_location(LLVMMetadataRef at) {
    unsigned length = 0;
    const char *file = LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(at)), &length);
    return (place){text_of("%.*s", (int)length, file), LLVMDILocationGetLine(at),
                   LLVMDILocationGetColumn(at)};
}

/* From the instruction out to the kernel. */
static place_list places_of(const culprit *c) {
    place_list found = {0};
    for (; c; c = c->caller) {
        const size_t known = found.count;
        for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(c->instruction); at;
             at = LLVMDILocationGetInlinedAt(at))
            if (LLVMDILocationGetLine(at))
                PUSH(found, place_of_location(at));
        const place start =
            place_in_ir(LLVMGetBasicBlockParent(LLVMGetInstructionParent(c->instruction)), (place){0});
        if (found.count == known && start.line)
            PUSH(found, start);
    }
    return found;
}

void blame(const culprit *c, const char *format, ...) {
    char message[1024];
    va_list parts;
    va_start(parts, format);
    vsnprintf(message, sizeof message, format, parts);
    va_end(parts);
    const options *o = &c->program->options;
    const place_list all = places_of(c);
    place_list own = {0};
    FOR_EACH(each, all)
        if (!is_library_file(o, each->file))
            PUSH(own, *each);
    error_at(own.count ? *own.items : c->kernel->place, "%s", message);
    if (!is_cpp(c->kernel->definition.source))
        return;
    if (all.count && is_library_file(o, all.items->file))
        note_at(*all.items, "that happens here, in a library");
    for (size_t i = 1; i < own.count; i++)
        note_at(own.items[i], "called from here");
}
