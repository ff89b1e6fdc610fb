/* A Cortex-M0+ cannot divide. The RP2040 has a divider beside it, ten times quicker than a loop.
   These are the functions that the compiler calls, by the names that the Arm ABI gives them. */

#include <stdint.h>

#define DIVIDER ((volatile uint32_t *)0xd0000060)
enum { UNSIGNED_OPERANDS = 0, SIGNED_OPERANDS = 2, QUOTIENT = 4, REMAINDER, DIVIDER_STATUS };
enum { DIVIDER_READY = 1, DIVIDER_DIRTY = 2 };

static inline __attribute__((always_inline)) uint64_t divider_result(void)
{
    while (!(DIVIDER[DIVIDER_STATUS] & DIVIDER_READY)) {
    }
    uint64_t remainder = DIVIDER[REMAINDER];
    return remainder << 32 | DIVIDER[QUOTIENT]; /* last, since that marks the divider as free */
}

static inline __attribute__((always_inline)) uint64_t divide(uint32_t a, uint32_t b, int operands)
{
    DIVIDER[operands] = a;
    DIVIDER[operands + 1] = b;
    return divider_result();
}

/* The watchdog's interrupt can come in the middle of another division, and must put that back. */
static __attribute__((noinline)) uint64_t divide_between(uint32_t a, uint32_t b, int operands)
{
    uint32_t dividend = DIVIDER[UNSIGNED_OPERANDS], divisor = DIVIDER[UNSIGNED_OPERANDS + 1];
    uint64_t theirs = divider_result(), ours = divide(a, b, operands);
    DIVIDER[UNSIGNED_OPERANDS] = dividend;
    DIVIDER[UNSIGNED_OPERANDS + 1] = divisor;
    DIVIDER[REMAINDER] = theirs >> 32;
    DIVIDER[QUOTIENT] = theirs;
    return ours;
}

#define DIVISION(name, operands) \
    uint64_t __aeabi_##name##mod(uint32_t a, uint32_t b) \
    { \
        if (DIVIDER[DIVIDER_STATUS] & DIVIDER_DIRTY) \
            return divide_between(a, b, operands); \
        return divide(a, b, operands); \
    } \
    uint64_t __aeabi_##name(uint32_t a, uint32_t b) __attribute__((alias("__aeabi_" #name "mod")));

DIVISION(idiv, SIGNED_OPERANDS)
DIVISION(uidiv, UNSIGNED_OPERANDS)
