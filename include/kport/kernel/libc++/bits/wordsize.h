/* glibc takes a processor that it does not know for one of 32 bits. */
#define __WORDSIZE 64
#define __WORDSIZE_TIME64_COMPAT32 0
