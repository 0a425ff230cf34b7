/* The stand-ins' atomics. One thread runs at a time, so they are plain code. */
#ifndef KP_TEST_REFERENCE_ATOMICS_H
#define KP_TEST_REFERENCE_ATOMICS_H

#define UPDATE(p, v, after)                                                                                  \
    __extension__({                                                                                          \
        __typeof__(*(p)) *cell_ = (p), given_ = (v), old_ = *cell_;                                          \
        *cell_ = (after);                                                                                    \
        old_;                                                                                                \
    })

/* Integers wrap, whatever their sign. */
#define IS_FLOAT ((__typeof__(old_))0.5 != 0)
#define AFTER_ADD IS_FLOAT ? old_ + given_ : (__typeof__(old_))((uint64_t)old_ + (uint64_t)given_)
#define AFTER_SUB IS_FLOAT ? old_ - given_ : (__typeof__(old_))((uint64_t)old_ - (uint64_t)given_)
#define AFTER_MIN given_ < old_ ? given_ : old_
#define AFTER_MAX given_ > old_ ? given_ : old_
#define AFTER_AND (old_ & given_)
#define AFTER_OR (old_ | given_)
#define AFTER_XOR (old_ ^ given_)
#define AFTER_EXCHANGE given_
#define AFTER_INC old_ >= given_ ? 0 : old_ + 1
#define AFTER_DEC old_ == 0 || old_ > given_ ? given_ : (__typeof__(old_))((uint64_t)old_ - 1)
#define AFTER_CAS(expected) old_ == (expected) ? given_ : old_

#endif
