/* Python's integer arithmetic, where C's differs or the AVR's is slow. */
#ifndef LEARNLING_INTEGERS_H
#define LEARNLING_INTEGERS_H

#define INLINE static inline __attribute__((always_inline))
#define RARE static __attribute__((noinline, noreturn, unused))

#define FAULT(text) \
    do { \
        static const FLASH char message[] = text; \
        learnling_fault(message); \
    } while (0)

RARE void bad_index(void) { FAULT("an index is out of range"); }
RARE void bad_divisor(void) { FAULT("division by zero"); }
RARE void bad_shift(void) { FAULT("a shift count is negative"); }

#define FOR_WIDTH(width, type) \
    INLINE type min_##width(type a, type b) { return a < b ? a : b; } \
    INLINE type max_##width(type a, type b) { return a > b ? a : b; } \
    INLINE type nonzero_##width(type divisor) \
    { \
        if (divisor == 0) bad_divisor(); \
        return divisor; \
    }

#define FOR_SIGNED_WIDTH(width, type) \
    FOR_WIDTH(width, type) \
    INLINE type abs_##width(type a) { return a < 0 ? -a : a; } \
    /* A negative index counts from the end. */ \
    INLINE u##type checked_##width(type index, type length) \
    { \
        if (index < 0) index += length; \
        if ((u##type)index >= (u##type)length) bad_index(); \
        return index; \
    } \
    /* C rounds a quotient towards zero, Python downwards. */ \
    static inline type floor_divide_##width(type a, type b) \
    { \
        type quotient = a / b, rest = a % b; \
        return rest != 0 && (rest < 0) != (b < 0) ? quotient - 1 : quotient; \
    } \
    static inline type floor_modulo_##width(type a, type b) \
    { \
        type rest = b == -1 ? 0 : a % b; \
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest; \
    }

FOR_SIGNED_WIDTH(16, int16_t)
FOR_WIDTH(u16, uint16_t)
FOR_SIGNED_WIDTH(32, int32_t)

INLINE uint8_t shift_count(int32_t count)
{
    if (count < 0) bad_shift();
    return count > 31 ? 31 : count;
}

#if defined(__AVR__) && defined(__OPTIMIZE__)
/* avr-gcc shifts 32 bits in a loop, at 7 cycles a bit. Moving whole bytes first is far faster. */
#define UNROLLED(count) __builtin_constant_p(count)
#define REPEAT(value, times, code) \
    do { \
        if ((times) & 1) __asm__(code : "+r"(value)); \
        if ((times) & 2) __asm__(code code : "+r"(value)); \
        if ((times) & 4) __asm__(code code code code : "+r"(value)); \
    } while (0)
#else
#define UNROLLED(count) 0
#define REPEAT(value, times, code)
#endif
#define BIT_LEFT "lsl %A0\n rol %B0\n rol %C0\n rol %D0\n"
#define BIT_RIGHT "asr %D0\n ror %C0\n ror %B0\n ror %A0\n"

INLINE int32_t shift_left(uint32_t value, uint8_t count)
{
    if (!UNROLLED(count)) return value << count;
    value <<= count & 24;
    REPEAT(value, count & 7, BIT_LEFT);
    return value;
}

INLINE int32_t shift_right(int32_t value, uint8_t count)
{
    if (!UNROLLED(count)) return value >> count;
    value >>= count & 24;
    if (count > 8 && (count & 7) > 5) {
        REPEAT(value, 8 - (count & 7), BIT_LEFT);
        return value >> 8;
    }
    REPEAT(value, count & 7, BIT_RIGHT);
    return value;
}

#endif
