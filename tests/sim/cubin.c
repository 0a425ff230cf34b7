/* Where a CUDA kernel's parameters lie. Only a cubin says, so for PTX this asks ptxas. */
#include "elf_file.h"
#include "sim.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool read_cubin_layout(const void *cubin, const char *symbol, layout *out) {
    enum { SIZED = 4, PARAM_INFO = 0x17 };
    char name[2048];
    snprintf(name, sizeof name, ".nv.info.%s", symbol);
    size_t size = 0;
    const unsigned char *info = find_section(cubin, name, &size);
    for (size_t at = 0; info && at < size;
         at += 4 + (info[at] == SIZED ? info[at + 2] + info[at + 3] * 256U : 0)) {
        struct {
            uint32_t index;
            uint16_t ordinal, offset;
            uint32_t bits;
        } param;
        if (info[at] != SIZED || info[at + 1] != PARAM_INFO)
            continue;
        memcpy(&param, info + at + 4, sizeof param);
        out->params[param.ordinal].offset = param.offset;
        out->params[param.ordinal].size = param.bits >> 18;
        out->count++;
    }
    if (out->count)
        out->bytes = out->params[out->count - 1].offset + out->params[out->count - 1].size;
    return info;
}

bool ask_ptxas_for_layout(const char *ptx, const char *card, const char *symbol, layout *out) {
    int files[] = {memfd_create("ptx", 0), memfd_create("cubin", 0)}, status = -1;
    char paths[2][32];
    for (int i = 0; i < 2; i++)
        snprintf(paths[i], sizeof *paths, "/proc/self/fd/%d", files[i]);
    const char *command[] = {PTXAS, "-O0", "-arch", card, "-e", symbol, paths[0], "-o", paths[1], NULL};
    pid_t child;
    if (dprintf(files[0], "%s", ptx) > 0 &&
        !posix_spawnp(&child, PTXAS, NULL, NULL, (char *const *)command, environ))
        waitpid(child, &status, 0);
    size_t size = (size_t)lseek(files[1], 0, SEEK_END);
    void *cubin = allocate(size + 1);
    bool is_known = !status && pread(files[1], cubin, size, 0) > 0 && read_cubin_layout(cubin, symbol, out);
    free(cubin);
    close(files[0]);
    close(files[1]);
    return is_known;
}
