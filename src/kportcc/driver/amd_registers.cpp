// An HSACO says what its entries need in a note, as MessagePack.
#include "amd_registers.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

using namespace llvm;

namespace {

unsigned registers_in(StringRef note, StringRef entry) {
    msgpack::Document metadata;
    if (!metadata.readFromBlob(note, false))
        return 0;
    for (msgpack::DocNode &each : metadata.getRoot().getMap()["amdhsa.kernels"].getArray())
        if (each.getMap()[".name"].getString() == entry)
            return static_cast<unsigned>(each.getMap()[".vgpr_count"].getUInt());
    return 0;
}

} // namespace

unsigned amd_registers(const char *code, size_t size, const char *entry) {
    const auto file = cantFail(object::ELF64LEFile::create({code, size}));
    unsigned registers = 0;
    for (const auto &segment : cantFail(file.program_headers())) {
        if (segment.p_type != ELF::PT_NOTE)
            continue;
        Error error = Error::success();
        for (const auto &note : file.notes(segment, error))
            if (note.getType() == ELF::NT_AMDGPU_METADATA)
                registers = registers_in(note.getDescAsStringRef(segment.p_align), entry);
        cantFail(std::move(error));
    }
    return registers;
}
