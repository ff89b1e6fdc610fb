/* Python's integer arithmetic, where C's differs or the AVR's is slow. */
#ifndef LEARNLING_INTEGERS_H
#define LEARNLING_INTEGERS_H

#define INLINE static inline __attribute__((always_inline))
#define SHARED static __attribute__((noinline, unused))
#define RARE static __attribute__((noinline, noreturn, unused))

#define FAULT(text) \
    do { \
        static const FLASH char message[] = text; \
        learnling_fault(message); \
    } while (0)

RARE void bad_index(void) { FAULT("an index is out of range"); }
RARE void bad_divisor(void) { FAULT("division by zero"); }
RARE void bad_shift(void) { FAULT("a shift count is negative"); }
RARE void bad_size(void) { FAULT("a number is too large"); }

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
    INLINE type fitting_##width(type a, type low, type high) \
    { \
        if (a < low || a > high) bad_size(); \
        return a; \
    } \
    INLINE uint8_t shift_count_##width(type count, uint8_t longest) \
    { \
        if (count < 0) bad_shift(); \
        return count > longest ? longest : count; \
    } \
    /* A negative index counts from the end. */ \
    INLINE u##type checked_##width(type index, type length) \
    { \
        if (index < 0) index += length; \
        if ((u##type)index >= (u##type)length) bad_index(); \
        return index; \
    }

#define FOR_NARROW_WIDTH(width, type) \
    FOR_SIGNED_WIDTH(width, type) \
    INLINE type abs_##width(type a) { return a < 0 ? -a : a; } \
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

FOR_NARROW_WIDTH(16, int16_t)
FOR_WIDTH(u16, uint16_t)
FOR_NARROW_WIDTH(32, int32_t)
FOR_SIGNED_WIDTH(64, int64_t)

/* A result that passes 64 bits is a fault. Most values fit 32, which is far quicker on the AVR.
   avr-gcc shifts 64 bits slowly, so a union takes them apart. Every target is little-endian. */
typedef union { uint64_t whole; uint32_t half[2]; } halves_t;

INLINE uint32_t high_half(uint64_t a) { return ((halves_t){a}).half[1]; }
INLINE bool is_negative(int64_t a) { return (int32_t)high_half(a) < 0; }
INLINE bool is_short(int64_t a) { return high_half(a) == ((int32_t)a < 0 ? UINT32_MAX : 0); }
INLINE uint64_t magnitude(int64_t a) { return is_negative(a) ? -(uint64_t)a : (uint64_t)a; }

SHARED int32_t add_32(int32_t a, int32_t b)
{
    int32_t sum = (uint32_t)a + (uint32_t)b;
    if (b < 0 ? sum > a : sum < a) bad_size();
    return sum;
}

INLINE int32_t subtract_32(int32_t a, int32_t b) { return ~add_32(~a, b); }

SHARED int64_t add_64(int64_t a, int64_t b)
{
    bool was_negative = is_negative(a);
    int64_t sum = (uint64_t)a + (uint64_t)b;
    if (was_negative == is_negative(b) && was_negative != is_negative(sum)) bad_size();
    return sum;
}

SHARED int64_t subtract_64(int64_t a, int64_t b) { return ~add_64(~a, b); }

/* For magnitudes. The AVR's own division returns through a pointer, which hides its stack. */
SHARED uint64_t long_division(uint64_t a, uint64_t b, bool wants_rest)
{
    uint32_t low = a, high = high_half(a), rest_low = 0, rest_high = 0;
    uint32_t by_low = b, by_high = high_half(b);
    for (uint8_t bit = 0; bit < 64; bit++) {
        rest_high <<= 1;
        if ((int32_t)rest_low < 0) rest_high |= 1;
        rest_low <<= 1;
        if ((int32_t)high < 0) rest_low |= 1;
        high <<= 1;
        if ((int32_t)low < 0) high |= 1;
        low <<= 1;
        if (rest_high > by_high || (rest_high == by_high && rest_low >= by_low)) {
            rest_high -= by_high + (rest_low < by_low);
            rest_low -= by_low;
            low |= 1;
        }
    }
    if (wants_rest) return ((halves_t){.half = {rest_low, rest_high}}).whole;
    return ((halves_t){.half = {low, high}}).whole;
}

SHARED int64_t multiply_64(int64_t a, int64_t b)
{
    if (is_short(a) && is_short(b)) return (int64_t)(int32_t)a * (int32_t)b;
    uint64_t most = (uint64_t)INT64_MAX + (is_negative(a) != is_negative(b));
    if (b != 0 && magnitude(a) > long_division(most, magnitude(b), false)) bad_size();
    return a * b;
}

INLINE int64_t shift_left_64(uint64_t a, uint8_t count) { return a << count; }

SHARED int64_t raise_64(int64_t a, uint8_t count)
{
    if (a == 0) return 0;
    if (count > 63 || shift_left_64(a, count) >> count != a) bad_size();
    return shift_left_64(a, count);
}

INLINE int64_t abs_64(int64_t a) { return a < 0 ? subtract_64(0, a) : a; }

SHARED int64_t floor_divide_64(int64_t a, int64_t b)
{
    if (is_short(a) && is_short(b) && b != -1) return floor_divide_32(a, b);
    bool negative = a != 0 && is_negative(a) != is_negative(b);
    int64_t quotient = long_division(magnitude(a) - negative, magnitude(b), false);
    if (is_negative(quotient)) bad_size();
    return negative ? ~quotient : quotient;
}

SHARED int64_t floor_modulo_64(int64_t a, int64_t b)
{
    if (is_short(a) && is_short(b)) return floor_modulo_32(a, b);
    uint64_t rest = long_division(magnitude(a), magnitude(b), true);
    if (rest != 0 && is_negative(a) != is_negative(b)) rest = magnitude(b) - rest;
    return is_negative(b) ? -rest : rest;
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

#ifdef __AVR__
/* avr-gcc 5 crashes when it tries to load only part of a word from flash. This makes it load all. */
#define FETCH(element) \
    ({ \
        __typeof__((element) + 0) fetched_t = (element); \
        __asm__("" : "+r"(fetched_t)); \
        fetched_t; \
    })
/* It would also copy a whole struct from the same address in RAM. */
#define FETCH_ROW(type, element) \
    ({ \
        const FLASH type *row_t = &(element); \
        type copy_t = {row_t->at, row_t->length}; \
        __asm__("" : "+r"(copy_t.at), "+r"(copy_t.length)); \
        copy_t; \
    })
#else
#define FETCH(element) (element)
#define FETCH_ROW(type, element) (element)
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
