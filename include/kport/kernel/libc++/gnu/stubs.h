/* glibc's own picks a list of missing functions by the processor, and knows no GPU. */
