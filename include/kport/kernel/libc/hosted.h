/* The commonest of libc, declared so that a header shared with host code compiles. A kernel that reaches one
 * of these functions gets an error at the call. */
#ifndef KPORT_KERNEL_LIBC_HOSTED_H
#define KPORT_KERNEL_LIBC_HOSTED_H

#include <kport/kernel/acc.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

typedef struct kp_detail_file FILE;
extern FILE *stdin, *stdout, *stderr;

int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
int snprintf(char *, size_t, const char *, ...);
int puts(const char *);
void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);
void abort(void);
void exit(int);
int rand(void);
size_t strlen(const char *);
int strcmp(const char *, const char *);
char *strcpy(char *, const char *);

#endif
