/* Environment variables that are on or off, as people type them. */
#ifndef KP_OS_SWITCH_H
#define KP_OS_SWITCH_H

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum kp_switch { KP_SWITCH_UNSET, KP_SWITCH_OFF, KP_SWITCH_ON, KP_SWITCH_UNCLEAR } kp_switch;

/* For printf, with the name and the value. */
#define KP_UNCLEAR_SWITCH "%s is '%s'; set it to 1 or 0"

static inline kp_switch kp_read_switch(const char *name) {
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    const char *value = secure_getenv(name);
    value = value ? value + strspn(value, " \t\r\n") : "";
    if (!*value)
        return KP_SWITCH_UNSET;
    size_t length = strcspn(value, " \t\r\n");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i]) == length && !strncasecmp(value, words[i], length))
            return i % 2 ? KP_SWITCH_ON : KP_SWITCH_OFF;
    return KP_SWITCH_UNCLEAR;
}

#endif
