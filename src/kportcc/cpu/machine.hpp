#ifndef KPORTCC_CPU_MACHINE_HPP
#define KPORTCC_CPU_MACHINE_HPP

namespace kport {

// The vectors that an image's processor has, and what the options say about using them.
struct Machine {
    unsigned bits;         // of a register
    bool has_masked_moves; // of 32 and 64 bits
    bool has_mask_registers;
    bool is_wanted; // else only warps get vectors, which they need
    bool ignores_cost;
    bool is_reported;

    bool has_masked_form(long bytes) const {
        return has_mask_registers || (has_masked_moves && bytes >= 4);
    }
};

} // namespace kport

#endif
