/* clang as a library. Starting the program would take as long as it needs for a small source. */
#ifndef KPORTCC_CLANG_H
#define KPORTCC_CLANG_H

#include <stddef.h>

/* For a command with -emit-llvm. It ends the process as the program would. */
__attribute__((noreturn)) void run_clang(const char *const *command, size_t count);
/* Those that the command would search for <headers>, in order. Some may not exist. */
void list_search_folders(const char *const *command, size_t count,
                         void (*take)(const char *folder, void *data), void *data);

#endif
