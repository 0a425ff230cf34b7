/* Stands in front of libc's allocators and pthread_create, and fails one call that comes from kport's code.
 */
#ifndef KP_RUNTIME_FAILING_LIBC_H
#define KP_RUNTIME_FAILING_LIBC_H

/* Fails the call that many from now. Returns how many of the last order were still to go. */
long fail_libc_call(long calls_before);
/* How many blocks kport has allocated and not freed. */
long live_blocks(void);

#endif
