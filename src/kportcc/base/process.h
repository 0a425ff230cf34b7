/* Scratch files and child processes. */
#ifndef KPORTCC_PROCESS_H
#define KPORTCC_PROCESS_H

#include "tool/tool.h"

#include <sys/types.h>

/* Returns in a child. The first process only waits, so that however the work ends, no scratch file and no
 * process is left. */
void start_work(void);
/* For the last steps, which must not be left half done. */
void hold_interruptions(void);

/* A path in a folder that goes when kportcc ends. */
const char *scratch_path(const char *name);
bool is_in_scratch(const char *path);
/* From now on this process works in a folder of its own within that one. */
void enter_scratch(const char *name);
const char *write_scratch(const char *name, bytes content);
/* After a failure: a program that finds no room may crash, and have no room to say why. */
void stop_if_scratch_is_full(void);

/* Has a child run the command in that way, and puts what it prints in a scratch file. NULL if it fails. */
typedef void runner(const char *const *command, size_t count);
const char *run_into_scratch(runner *way, words command, const char *name);
/* All that a program prints, on either stream. "" if it fails. */
const char *output_of(words command);
/* As fork(), but the child dies with its parent. */
pid_t start_child(void);
/* A child that refused has said why. A fault is kport's own, or that of a library under it. */
typedef enum ending { SUCCEEDED, REFUSED, FAULTED } ending;
ending await_child(pid_t child);
/* Ends a child as FAULTED. Only --verbose shows the reason. */
__attribute__((noreturn)) void fail_inside(const char *reason);

#endif
