/* The names of the quirks, and their switches. */
#ifndef KP_QUIRKS_KNOWN_H
#define KP_QUIRKS_KNOWN_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

bool quirk_is_on(const char *name);
void turn_off_quirk(const char *name);
/* A line for each, with tabs between its name, its fault, its images, and the program that has its switch. */
void print_quirks(void);

#ifdef __cplusplus
}
#endif
#endif
