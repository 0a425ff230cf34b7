#ifndef KPORTCC_PLACE_H
#define KPORTCC_PLACE_H

typedef struct place {
    const char *file;
    unsigned line, column;
} place;

#endif
