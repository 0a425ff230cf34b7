/* As in wordsize.h. */
#define __TIMESIZE 64
