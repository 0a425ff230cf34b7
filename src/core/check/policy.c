#include "policy.h"
#include "blob/blob.h"

#include <fnmatch.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const kind_names[] = {[KP_FINDING_BOUNDS] = "bounds",
                                         [KP_FINDING_POINTER] = "pointer",
                                         [KP_FINDING_ALIGNMENT] = "alignment",
                                         [KP_FINDING_RACE] = "race",
                                         [KP_FINDING_UNINITIALISED] = "uninitialised",
                                         [KP_FINDING_BARRIER] = "barrier",
                                         [KP_FINDING_SCOPE] = "scope",
                                         [KP_FINDING_SAME_VALUE] = "same-value"};

typedef struct rule {
    const char *kind, *pattern;
} rule;

typedef struct policy {
    bool goes_on;
    char *text; /* the rules point into it */
    rule *rules;
    size_t rule_count;
} policy;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static policy current;
static void *said; /* a tree of "kind file:line" */

static bool covers(const rule *r, size_t kind) {
    return !strcmp(r->kind, "*") || !strcasecmp(r->kind, kind_names[kind]);
}

static kp_status add_rule(policy *p, char *line, const char *path, size_t number) {
    size_t length = strcspn(line, "#");
    while (length && strchr(" \t", line[length - 1]))
        length--;
    line[length] = '\0';
    char *kind = line + strspn(line, " \t"), *gap = kind + strcspn(kind, " \t");
    if (!*kind)
        return KP_OK;
    rule r = {kind, gap + strspn(gap, " \t")};
    *gap = '\0';
    char kinds[128] = "";
    for (size_t i = 0; i < KP_COUNT(kind_names); i++) {
        if (covers(&r, i) && *r.pattern) {
            p->rules[p->rule_count++] = r;
            return KP_OK;
        }
        kp_append(kinds, sizeof kinds, "%s, ", kind_names[i]);
    }
    return kp_fail(
        KP_ERR_INVALID,
        "KPORT_CHECK_SUPPRESS: %s:%zu: a line is a kind (%sor *), and then a kernel, a file or a file:line",
        path, number, kinds);
}

static kp_status read_rules(policy *p, const char *path) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char error[KP_BLOB_ERROR_BYTES];
    size_t size = 0;
    kp_status status = kp_read_file(path, (void **)&p->text, &size, error);
    if (status)
        return kp_fail(status, "KPORT_CHECK_SUPPRESS: %s: %s", path, error);
    if (strlen(p->text) != size)
        return kp_fail(KP_ERR_INVALID, "KPORT_CHECK_SUPPRESS: %s holds a NUL byte; save it as UTF-8", path);
    /* A rule takes four bytes with its line's end. */
    p->rules = calloc(size / 4 + 1, sizeof *p->rules);
    if (!p->rules)
        return kp_fail_memory("the suppressions");
    char *rest = p->text + (strncmp(p->text, byte_order_mark, 3) ? 0 : 3);
    for (size_t number = 1; rest; number++) {
        const bool has_two_ends = !strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2);
        KP_TRY(add_rule(p, strsep(&rest, "\r\n"), path, number));
        rest = has_two_ends ? rest + 1 : rest;
    }
    return KP_OK;
}

kp_status kp_policy_set(const kp_settings *settings) {
    policy next = {.goes_on = settings->continues}, spent;
    kp_status status = settings->suppressions_path ? read_rules(&next, settings->suppressions_path) : KP_OK;
    pthread_mutex_lock(&lock);
    spent = status ? next : current;
    current = status ? current : next;
    pthread_mutex_unlock(&lock);
    free(spent.rules);
    free(spent.text);
    return status;
}

static const char caller_follows[] = ", called from ";

static int first_length(const char *place) {
    const char *end = strstr(place, caller_follows);
    return (int)(end ? (size_t)(end - place) : strlen(place));
}

/* The place of the access counts, and so does that of each call that led to it. */
static bool matches_place(const char *pattern, const char *place) {
    char text[KP_MESSAGE_BYTES];
    int length = first_length(place);
    snprintf(text, sizeof text, "%.*s", length, place);
    if (!fnmatch(pattern, text, 0))
        return true;
    char *colon = strrchr(text, ':');
    if (colon)
        *colon = '\0';
    return !fnmatch(pattern, text, 0) ||
           (place[length] && matches_place(pattern, place + length + strlen(caller_follows)));
}

static bool is_suppressed(const char *kernel, kp_finding_kind kind, const char *place) {
    for (size_t i = 0; i < current.rule_count; i++) {
        const rule *r = &current.rules[i];
        if (covers(r, kind) && (!fnmatch(r->pattern, kernel, 0) || matches_place(r->pattern, place)))
            return true;
    }
    return false;
}

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Without memory to note it, it is said again. */
static bool is_new(const char *key) {
    if (tfind(key, &said, compare))
        return false;
    char *copy = strdup(key);
    if (copy && !tsearch(copy, &said, compare))
        free(copy);
    return true;
}

bool kp_policy_stops(const char *kernel, kp_finding_kind kind, const char *place, const char *text) {
    char key[KP_MESSAGE_BYTES];
    const char *where = *place ? place : kernel;
    snprintf(key, sizeof key, "%s %.*s", kind_names[kind], first_length(where), where);
    bool is_warning = kind == KP_FINDING_SAME_VALUE;
    pthread_mutex_lock(&lock);
    bool counts = !is_suppressed(kernel, kind, place), stops = counts && !is_warning && !current.goes_on;
    if (counts && !stops && is_new(key))
        kp_say("KPORT_CHECK: [%s] %skernel '%s': %s", key, is_warning ? "warning: " : "", kernel, text);
    pthread_mutex_unlock(&lock);
    return stops;
}
