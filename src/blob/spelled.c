/* Types for what a blob does not describe: a packed kernel's parameters, and an older kportcc's. */
#include "blob.h"

#include <string.h>

typedef struct known_type {
    const char *spellings; /* each between commas */
    kp_type_info value, pointers[2];
} known_type;

#define KNOWN(index, kind, name, size, spellings)                                                            \
    [index] = {"," name "," spellings ",",                                                                   \
               {kind, false, name, size, (size) ? (size) : 1, NULL, NULL, 0},                                \
               {{KP_VALUE_POINTER, false, "", 8, 8, &known[index].value, NULL, 0},                           \
                {KP_VALUE_POINTER, true, "", 8, 8, &known[index].value, NULL, 0}}}

static const known_type known[] = {
    KNOWN(0, KP_VALUE_OPAQUE, "", 0, ""),
    KNOWN(1, KP_VALUE_BOOL, "bool", 1, "_Bool"),
    KNOWN(2, KP_VALUE_INT, "signed char", 1, "int8_t"),
    KNOWN(3, KP_VALUE_INT, "short", 2, "int16_t"),
    KNOWN(4, KP_VALUE_INT, "int", 4, "int32_t"),
    KNOWN(5, KP_VALUE_INT, "long", 8, "int64_t,long long,ptrdiff_t,kp_idx"),
    KNOWN(6, KP_VALUE_UINT, "unsigned char", 1, "uint8_t"),
    KNOWN(7, KP_VALUE_UINT, "unsigned short", 2, "uint16_t"),
    KNOWN(8, KP_VALUE_UINT, "unsigned int", 4, "uint32_t,unsigned"),
    KNOWN(9, KP_VALUE_UINT, "unsigned long", 8, "uint64_t,unsigned long long,size_t"),
    KNOWN(10, KP_VALUE_FLOAT, "float", 4, ""),
    KNOWN(11, KP_VALUE_FLOAT, "double", 8, ""),
};

static const known_type *find(const char *name, size_t length) {
    while (length && name[length - 1] == ' ')
        length--;
    for (size_t i = 1; length && i < sizeof known / sizeof *known; i++)
        for (const char *comma = known[i].spellings; comma[1]; comma = strchr(comma + 1, ','))
            if (strcspn(comma + 1, ",") == length && !strncmp(comma + 1, name, length))
                return &known[i];
    return known;
}

const kp_type_info *kp_unknown_type(void) {
    return &known->value;
}

const kp_type_info *kp_spelled_type(const char *spelling, bool is_pointer, uint64_t size) {
    static const char qualifier[] = "const ";
    const bool is_const = !strncmp(spelling, qualifier, sizeof qualifier - 1);
    const char *name = spelling + (is_const ? sizeof qualifier - 1 : 0), *star = strchr(name, '*');
    if (is_pointer)
        return star && !strchr(star + 1, '*') ? &find(name, (size_t)(star - name))->pointers[is_const]
                                              : &known->pointers[0];
    const kp_type_info *value = &find(name, strlen(name))->value;
    return value->size == size ? value : kp_unknown_type();
}
