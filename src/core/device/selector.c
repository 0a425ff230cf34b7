#include "selector.h"
#include "os/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* ASCII by hand: the program's locale must not change what a selector means. */
static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool parse_index(const char *text, int *out) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits])
        return false;
    *out = (int)strtol(text, NULL, 10);
    return true;
}

static kp_status parse_choice(char *word, kp_choice *choice) {
    char *index = strchr(word, ':');
    if (index)
        *index++ = '\0';
    size_t length = strlen(word);
    if (length == 0 || length >= sizeof choice->backend ||
        strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_-") != length)
        return kp_fail(KP_ERR_INVALID, "'%s' is not a backend's name", word);
    memcpy(choice->backend, word, length + 1);
    choice->index = !index ? KP_INDEX_ANY : KP_INDEX_LOCAL;
    if (index && strcmp(index, "local") != 0 && !parse_index(index, &choice->index))
        return kp_fail(KP_ERR_INVALID, "the index '%s' is neither a device's number nor 'local'", index);
    return KP_OK;
}

static kp_status parse_choices(const char *at, kp_selector *out) {
    for (out->count = 0; *at; at += *at == ',') {
        char word[2 * KP_BACKEND_NAME_BYTES];
        size_t length = 0;
        for (; *at && *at != ','; at++) {
            if (length == sizeof word - 1)
                return kp_fail(KP_ERR_INVALID, "a choice is longer than %zu characters", length);
            if (!is_space(*at))
                word[length++] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        }
        word[length] = '\0';
        if (length == 0)
            continue;
        if (out->count == KP_MAX_CHOICES)
            return kp_fail(KP_ERR_INVALID, "it has more than %d choices", KP_MAX_CHOICES);
        KP_TRY(parse_choice(word, &out->choices[out->count++]));
    }
    return KP_OK;
}

kp_status kp_selector_parse(const char *text, kp_selector *out) {
    if (parse_choices(text, out) == KP_OK)
        return KP_OK;
    return kp_fail(
        KP_ERR_INVALID,
        "bad device selector '%.200s': %s; write backend[:index], or a list such as 'cuda:1,pthreads'", text,
        kp_last_error());
}

kp_status kp_local_rank(int *out_rank) {
    const kp_launcher *launcher = kp_find_launcher();
    const char *value = launcher ? getenv(launcher->rank) : NULL;
    *out_rank = 0;
    if (value && !parse_index(value, out_rank))
        return kp_fail(KP_ERR_INVALID, "%s is '%s', which is not a rank", launcher->rank, value);
    return KP_OK;
}
