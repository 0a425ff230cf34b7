/* kport: looks at devices and fat binaries. */
#include "commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: kport devices                  list each backend's devices, or why it has none\n"
    "       kport inspect FILE.kpb         list a blob's kernels, variables and images; --json adds their "
    "types\n"
    "       kport extract FILE.kpb DIR     write each image to a file of its own\n"
    "       kport pack -o OUT.kpb ...      wrap binaries that other compilers made; see `kport pack --help`\n"
    "       kport selftest [SELECTOR]      test and time a device, or all of them\n"
    "       kport --version\n";

static int run_selftest(words arguments) {
    words command = {0};
    PUSH(command, beside_program(KP_LIBEXEC_FROM_BIN "/kport-selftest"));
    push_all(&command, arguments);
    execv(command.items[0], (char *const *)command.items);
    die("cannot run %s: %s; it is built only together with kportcc", command.items[0], strerror(errno));
}

static int run_command(const char *name, words arguments) {
    static const struct {
        const char *name;
        int (*run)(words);
        size_t least, most;
    } commands[] = {{"devices", run_devices, 0, 0},
                    {"inspect", run_inspect, 1, 2},
                    {"extract", run_extract, 2, 2},
                    {"pack", run_pack, 0, SIZE_MAX},
                    {"selftest", run_selftest, 0, SIZE_MAX}};
    if (!strcmp(name, "--version"))
        return printf("kport %s\n", kp_version()) < 0;
    bool wants_help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        wants_help = commands[i].most != SIZE_MAX && has_word(arguments, "--help");
        if (!wants_help && arguments.count >= commands[i].least && arguments.count <= commands[i].most)
            return commands[i].run(arguments);
    }
    fputs(usage, wants_help ? stdout : stderr);
    return wants_help ? 0 : 2;
}

int main(int argc, char **argv) {
    words arguments = {0};
    for (int i = 2; i < argc; i++)
        PUSH(arguments, argv[i]);
    int status = run_command(argc > 1 ? argv[1] : "", arguments);
    if (fflush(stdout) || ferror(stdout))
        die("cannot write the output: %s", strerror(errno));
    return status;
}
