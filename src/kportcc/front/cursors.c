#include "cursors.h"

#include <ctype.h>
#include <fnmatch.h>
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

size_t offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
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
    return clang_isPreprocessing(cursor.kind) ? CXChildVisit_Continue : add_child(cursor, parent, found);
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

diagnostics diagnostics_of(const source *s, bool are_errors) {
    diagnostics found = {0};
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(s->parsed);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic one = clang_getDiagnosticInSet(all, i);
        if ((clang_getDiagnosticSeverity(one) >= CXDiagnostic_Error) == are_errors)
            PUSH(found, (diagnostic){take_string(clang_getDiagnosticSpelling(one)),
                                     clang_getDiagnosticLocation(one)});
    }
    return found;
}

static bool is_transparent(CXCursor scope) {
    return scope.kind == CXCursor_LinkageSpec || clang_Cursor_isAnonymousRecordDecl(scope) ||
           (scope.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(scope)) ||
           (scope.kind == CXCursor_Namespace &&
            (clang_Cursor_isAnonymous(scope) || clang_Cursor_isInlineNamespace(scope)));
}

CXCursor scope_of(CXCursor cursor) {
    do
        cursor = clang_getCursorSemanticParent(cursor);
    while (is_transparent(cursor));
    return cursor;
}

const char *plain_name(CXCursor cursor) {
    const char *name = clang_Cursor_isAnonymous(cursor) ? "" : spelling_of(cursor);
    return starts_with(name, "operator") || *name == '<' ? name
                                                         : text_of("%.*s", (int)strcspn(name, "<"), name);
}

size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] > 127)
        length++;
    return length;
}

bool matches(const char *pattern, const char *text) {
    return !fnmatch(pattern, text, FNM_EXTMATCH);
}

bool evaluate(CXCursor expression, CXEvalResultKind kind, double *value) {
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    const bool is_known = result && clang_EvalResult_getKind(result) == kind;
    if (is_known)
        *value = kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                    : clang_EvalResult_getAsDouble(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_known;
}

CXType element_type(CXCursor cursor) {
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    while (clang_getElementType(type).kind)
        type = clang_getElementType(type);
    return type.kind == CXType_Enum
               ? clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)))
               : type;
}

bool is_real(CXCursor cursor) {
    const enum CXTypeKind kind = element_type(cursor).kind;
    return (kind >= CXType_Float && kind <= CXType_LongDouble) || kind == CXType_Float16 ||
           kind == CXType_BFloat16;
}

bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
           cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
}

bool is_class(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl || cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool is_template(CXCursor cursor) {
    return starts_with(printed(cursor, true), "template");
}

CXCursor body_of(CXCursor cursor) {
    const cursors parts = is_function(cursor) ? children_of(cursor) : (cursors){0};
    FOR_EACH(part, parts)
        if (clang_isStatement(part->kind))
            return *part;
    return clang_getNullCursor();
}

const char *printed(CXCursor cursor, bool is_head) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, is_head);
    const char *text = take_string(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

bool is_constexpr(CXCursor function) {
    const char *head = is_function(function) ? printed(function, true) : "";
    return strstr(head, "constexpr ") || strstr(head, "consteval ");
}
