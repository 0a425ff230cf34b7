#include "cursors.h"

#include <string.h>

const char *take_string(CXString string) {
    const char *text = clang_getCString(string), *copy = text_of("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

const char *spelling_of(CXCursor cursor) {
    return take_string(clang_getCursorSpelling(cursor));
}

place place_at(CXSourceLocation location) {
    CXFile file;
    place where;
    clang_getExpansionLocation(location, &file, &where.line, &where.column, NULL);
    where.file = take_string(clang_getFileName(file));
    return where;
}

place place_of(CXCursor cursor) {
    return place_at(clang_getCursorLocation(cursor));
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    PUSH(*(cursors *)found, cursor);
    return CXChildVisit_Continue;
}

cursors children_of(CXCursor cursor) {
    cursors found = {0};
    clang_visitChildren(cursor, add_child, &found);
    return found;
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent, CXClientData found) {
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
        return CXChildVisit_Recurse;
    return add_child(cursor, parent, found);
}

cursors declarations_in(const source *s) {
    cursors found = {0};
    clang_visitChildren(clang_getTranslationUnitCursor(s->parsed), add_declaration, &found);
    return found;
}

const char *scoped_name(CXCursor cursor, const char *between) {
    const char *name = spelling_of(cursor);
    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (scope.kind != CXCursor_LinkageSpec && !clang_Cursor_isAnonymous(scope))
            name = text_of("%s%s%s", spelling_of(scope), between, name);
    return name;
}

const char *annotation(CXCursor cursor, const char *start) {
    const cursors parts = clang_Cursor_hasAttrs(cursor) || cursor.kind == CXCursor_FunctionTemplate
                              ? children_of(cursor)
                              : (cursors){0};
    const char *rest = NULL;
    FOR_EACH(part, parts)
        if (part->kind == CXCursor_AnnotateAttr && starts_with(spelling_of(*part), start))
            rest = spelling_of(*part) + strlen(start);
    return rest;
}
