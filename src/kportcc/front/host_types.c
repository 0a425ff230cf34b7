/* How host code names a kernel's types, and what it must include for them. */
#include "frontend.h"
#include "kportcc/base/inputs.h"
#include "types.h"

#include <stdlib.h>
#include <string.h>

const char *host_include(const program *p, CXCursor declaration) {
    const char *file = real_path(place_of(declaration).file);
    const char *own = text_of("%s/kport/", p->options.include_folder);
    if (!file)
        return NULL;
    CXFile declared_in;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &declared_in, NULL, NULL, NULL);
    FOR_EACH(s, p->options.sources)
        if (clang_File_isEqual(declared_in,
                               clang_getFile(clang_Cursor_getTranslationUnit(declaration), s->path)))
            return NULL;
    if (starts_with(file, own))
        return ends_with(file, ".hpp")                     ? "#include <kport/kernel.hpp>"
               : starts_with(file + strlen(own), "kernel") ? "#include <kport/kernel.h>"
                                                           : "";
    /* The compiler's own: kport.h includes <stddef.h> and <stdint.h>. */
    if (strstr(file, "/clang/" KP_LLVM_MAJOR "/include/"))
        return "";
    return include_line(file, folder_of(p->options.output));
}

typedef struct include_search {
    CXTranslationUnit unit;
    CXFile file;
    const char *folder, *line;
} include_search;

static void match_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    include_search *search = data;
    if (search->line || !clang_File_isEqual(file, search->file))
        return;
    CXFile outermost = file;
    for (unsigned i = 0; i < depth; i++) {
        CXFile includer;
        unsigned offset;
        clang_getFileLocation(stack[i], &includer, NULL, NULL, &offset);
        const char *text = includer ? clang_getFileContents(search->unit, includer, NULL) : NULL;
        if (text && text[offset] == '<')
            search->line = text_of("#include %.*s>", (int)strcspn(text + offset, ">\n"), text + offset);
        outermost = text && i + 1 < depth ? includer : outermost;
    }
    if (!search->line)
        search->line = include_line(take_string(clang_getFileName(outermost)), search->folder);
}

/* A C++ library's inner headers do not stand alone. So this is the first <header> on the way from the source
 * to the declaration, or else the one that the source names. */
static const char *outer_include(const program *p, CXCursor declaration) {
    const char *own = host_include(p, declaration);
    if (!own || !starts_with(own, "#include \""))
        return own;
    include_search search = {clang_Cursor_getTranslationUnit(declaration),
                             .folder = folder_of(p->options.output)};
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &search.file, NULL, NULL, NULL);
    clang_getInclusions(search.unit, match_inclusion, &search);
    return search.line;
}

static CXType innermost(CXType type) {
    while (inner_type(type).kind != CXType_Invalid && type.kind != CXType_VariableArray)
        type = inner_type(type);
    return type;
}

/* Whether C could declare it under that name. */
static bool is_plain(CXType type) {
    const char *name = take_string(clang_getTypeSpelling(type));
    const CXCursor declaration = clang_getTypeDeclaration(type);
    return !strpbrk(name, "<:") && !strpbrk(scoped_name(declaration, "::"), "<:");
}

static bool is_visible(const program *p, const source *s, CXType type, words *lines) {
    type = innermost(type);
    if ((type.kind <= CXType_LastBuiltin && type.kind >= CXType_FirstBuiltin) || type.kind == CXType_Complex)
        return true;
    /* Without the vendor's SDK, the host could not read a header that a CUDA source has. */
    if (is_cuda(s))
        return false;
    if (type.kind != CXType_Typedef && type.kind != CXType_Record && type.kind != CXType_Enum)
        return false;
    const CXCursor declaration = clang_getTypeDeclaration(type);
    const char *line = host_include(p, declaration);
    if (is_cpp(s) && line &&
        (!is_plain(type) || (*line && is_library_file(&p->options, place_of(declaration).file)))) {
        if (type.kind == CXType_Typedef || strstr(take_string(clang_getTypeSpelling(type)), " at ") ||
            strstr(take_string(clang_getTypeSpelling(type)), "(anonymous"))
            return false;
        line = outer_include(p, declaration);
        for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++) {
            const CXType argument =
                clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, (unsigned)i));
            if (argument.kind != CXType_Invalid && !is_visible(p, s, argument, lines))
                return false;
        }
    }
    if (line && *line)
        PUSH(*lines, line);
    return line != NULL;
}

/* `tag` is a name that C++ writes without its `keyword`. */
static const char *for_c_and_cpp(CXType type, const char *tag, const char *keyword) {
    static const char separators[] = " *()[],";
    const char *spelling = "", *whole = take_string(clang_getTypeSpelling(type));
    for (const char *at = whole; *at;) {
        size_t length = strchr(separators, *at) ? 1 : strcspn(at, separators);
        const char *word = text_of("%.*s", (int)length, at);
        const bool lacks_keyword = !strcmp(word, tag) && !ends_with(spelling, keyword);
        spelling = text_of("%s%s%s", spelling, lacks_keyword ? keyword : "",
                           !strcmp(word, "_Bool")      ? "bool"
                           : !strcmp(word, "restrict") ? "__restrict"
                                                       : word);
        at += length;
    }
    return spelling;
}

static const char *spell(program *p, const source *s, CXType type) {
    words lines = {0};
    if (!is_visible(p, s, type, &lines))
        return NULL;
    FOR_EACH(line, lines)
        if (!has_word(p->type_includes, *line))
            PUSH(p->type_includes, *line);
    const CXCursor declaration = clang_getTypeDeclaration(innermost(type));
    /* The USR of a type that only a typedef names has an A after its kind. */
    const char *usr = take_string(clang_getCursorUSR(declaration));
    const char *keyword =
        !is_cpp(s) || !is_plain(innermost(type)) || strstr(usr, text_of("A@%s", spelling_of(declaration)))
            ? ""
        : declaration.kind == CXCursor_StructDecl ? "struct "
        : declaration.kind == CXCursor_UnionDecl  ? "union "
        : declaration.kind == CXCursor_EnumDecl   ? "enum "
                                                  : "";
    return for_c_and_cpp(clang_getUnqualifiedType(type), spelling_of(declaration), keyword);
}

const char *host_spelling(program *p, const source *s, CXType type) {
    const CXType plain = clang_getUnqualifiedType(clang_getCanonicalType(type)), named = innermost(type);
    /* In C++ a name as written may count on the namespace around the kernel. */
    const char *spelling = !is_cpp(s) || named.kind == CXType_Typedef ? spell(p, s, type) : NULL;
    spelling = spelling ? spelling : spell(p, s, plain);
    if (spelling)
        return spelling;
    if (plain.kind == CXType_Enum)
        return host_spelling(p, s, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(plain)));
    if (plain.kind == CXType_Pointer)
        return clang_isConstQualifiedType(clang_getPointeeType(plain)) ? "const void *" : "void *";
    return NULL;
}
