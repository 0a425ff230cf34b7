/* From the bytes at a program counter to a decoded instruction, once for each. */
#include "amd.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <stdatomic.h>

enum { TEXT_BYTES = 256, MOST_DISASSEMBLERS = 4 };

/* Guards the disassemblers, and the pools of all images once they run. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct request {
    amd_image *image;
    u64 pc;
    unsigned lanes;
    instruction *decoded;
} request;

static LLVMDisasmContextRef disassembler(const char *processor, unsigned lanes) {
    static struct {
        const char *processor;
        unsigned lanes;
        LLVMDisasmContextRef context;
    } made[MOST_DISASSEMBLERS];
    size_t i = 0;
    while (made[i].context && (made[i].processor != processor || made[i].lanes != lanes))
        i++;
    if (made[i].context)
        return made[i].context;
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    made[i].processor = processor;
    made[i].lanes = lanes;
    return made[i].context = LLVMCreateDisasmCPUFeatures(
               "amdgcn-amd-amdhsa", processor, lanes == 32 ? "+wavefrontsize32" : "+wavefrontsize64", NULL, 0,
               NULL, NULL);
}

static void decode_part(const amd_image *image, const char *text, size_t length, instruction *in) {
    spelling s;
    read_spelling(text, length, &s);
    in->is_scalar = *text == 's' && text[1] == '_';
    bool is_known =
        decode_control(image, &s, in) || decode_memory(image, &s, in) || decode_computation(image, &s, in);
    if (!is_known || s.modifiers[strspn(s.modifiers, " ")])
        fault(BAD_INSTRUCTION, "unknown instruction `%s`", in->text);
}

static void decode(void *argument) {
    request *r = argument;
    amd_image *image = r->image;
    char line[TEXT_BYTES];
    size_t bytes = LLVMDisasmInstruction(disassembler(image->processor, r->lanes), (uint8_t *)r->pc,
                                         image->text.start + image->text.bytes - r->pc, 0, line, sizeof line);
    if (!bytes)
        fault(BAD_INSTRUCTION, "%#x is no instruction of %s", *(const u32 *)r->pc, image->processor);
    const char *text = line + strspn(line, "\t "), *second = strstr(text, " :: ");
    instruction *in = take(image->memory, sizeof *in);
    in->text = take_text(image->memory, text, strlen(text));
    in->bytes = (unsigned)bytes;
    decode_part(image, text, second ? (size_t)(second - text) : strlen(text), in);
    if (second)
        decode_part(image, second + strlen(" :: "), strlen(second) - strlen(" :: "), in);
    r->decoded = in;
}

const instruction *instruction_at(amd_image *image, u64 pc, unsigned lanes) {
    if (pc - image->text.start >= image->text.bytes || pc % 4)
        fault(BAD_ADDRESS, "a jump out of the code");
    _Atomic(const instruction *) *slot = &image->decoded[lanes == 64][(pc - image->text.start) / 4];
    const instruction *known = atomic_load_explicit(slot, memory_order_acquire);
    if (known)
        return known;
    request r = {image, pc, lanes, NULL};
    char message[FAULT_BYTES];
    pthread_mutex_lock(&lock);
    int kind = attempt(decode, &r, message);
    pthread_mutex_unlock(&lock);
    if (kind)
        fault((fault_kind)kind, "%s", message);
    atomic_store_explicit(slot, r.decoded, memory_order_release);
    return r.decoded;
}

void stop_disassembling(void) {
    pthread_mutex_lock(&lock);
}
