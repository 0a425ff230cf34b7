/* The commands of `kport`. Each gets the words after its name, and returns the exit status. */
#ifndef KP_CLI_COMMANDS_H
#define KP_CLI_COMMANDS_H

#include "tool/tool.h"

int run_devices(words arguments);
int describe_in_json(const kp_blob *blob);
int run_inspect(words arguments);
int run_extract(words arguments);
int run_pack(words arguments);

/* inspect.c: a signature as the blob has it, without the kp_acc. */
const char *signature_text(const kp_blob_kernel *kernel);
const char *feature_names(uint32_t features);
/* The powers of two in a mask, as a list. */
const char *size_names(uint32_t sizes);

/* signature.c: reads "name(type a, type b)". */
kp_blob_kernel parse_signature(const char *text);

/* binary.c: tells what another compiler made. The target is NULL where the bytes do not say. */
kp_image identify_binary(const char *path);
bool has_symbol(kp_image image, const char *symbol);

#endif
