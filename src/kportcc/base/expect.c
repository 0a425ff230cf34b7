#include "expect.h"
#include "process.h"

#include <string.h>

const char *running_pass = "kportcc";

void fail_expectation(const char *condition, const char *file, int line) {
    fail_inside(text_of("%s expects %s (%s:%d)", running_pass, condition, basename(file), line));
}
