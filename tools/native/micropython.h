/* Makes the generated C a native module of MicroPython, for .mpy files of version 6.3.
   The firmware's functions are reached by their places in its table, mp_fun_table. */

typedef void *Object;

enum {
    NONE_OBJECT = 0,
    FALSE_OBJECT = 1,
    TRUE_OBJECT = 2,
    NATIVE_FROM_OBJECT = 3,
    NATIVE_TO_OBJECT = 4,
    LOAD_ATTRIBUTE = 9,
    STORE_GLOBAL = 13,
    IS_TRUE = 16,
    CALL_FUNCTION = 27,
    NEW_CLOSURE = 43,
    GET_BUFFER = 65,
    BUILTIN_TYPE = 81,
};
enum { NATIVE_INT = 2, READABLE = 1 };
enum { BIND_NAME, LEARNING_NAME }; /* in the file's table of names */

typedef struct {
    const void *type;
    uint32_t signature;
    Object (*function)(size_t count, const Object *arguments);
} Builtin;

typedef struct {
    void *bytes;
    size_t size;
    int typecode;
} Buffer;

/* The loader writes these words. Code memory may allow nothing but whole words to be read. */
static const volatile struct {
    void *const *firmware;
    struct { Builtin enter, bind; Object fault; } *variables;
    const uint16_t *names;
} links __attribute__((section(".links"), used));

#define FIRMWARE(place, result, ...) ((result (*)(__VA_ARGS__))links.firmware[place])
#define release(object) ((void)0)
#define retained(object) (object)
#define NONE links.firmware[NONE_OBJECT]

/* A small integer has its lowest bit set. */
#define is_address(object) ((intptr_t)(object) & 1)
#define address_of(object) ((intptr_t)(object) >> 1)

SMALL int32_t to_number(Object given)
{
    if (is_address(given))
        return address_of(given);
    return FIRMWARE(NATIVE_FROM_OBJECT, intptr_t, Object, intptr_t)(given, NATIVE_INT);
}

SMALL Object from_number(int32_t number)
{
    intptr_t small = (uintptr_t)(intptr_t)number << 1 | 1;
    if (small >> 1 == number)
        return (Object)small;
    return FIRMWARE(NATIVE_TO_OBJECT, Object, intptr_t, intptr_t)(number, NATIVE_INT);
}

SMALL bool as_number(Object given, int32_t *number)
{
    if (!is_address(given) && given != links.firmware[TRUE_OBJECT] &&
        given != links.firmware[FALSE_OBJECT])
        return false;
    *number = to_number(given);
    return true;
}

SMALL bool is_learning(Object agent)
{
    Object learning = FIRMWARE(LOAD_ATTRIBUTE, Object, Object, size_t)(agent, links.names[LEARNING_NAME]);
    return FIRMWARE(IS_TRUE, bool, Object)(learning);
}

SMALL bool buffer_of(Object given, Buffer *buffer)
{
    return FIRMWARE(GET_BUFFER, bool, Object, Buffer *, uintptr_t)(given, buffer, READABLE);
}

SMALL void copy_words(void *target, const void *source, size_t size)
{
    typedef uint16_t __attribute__((may_alias)) Word;
    for (size /= 2; size--;)
        ((Word *)target)[size] = ((const Word *)source)[size];
}

SMALL bool copy_from(Object array, char typecode, void *target, size_t size)
{
    Buffer buffer;
    if (!buffer_of(array, &buffer) || buffer.typecode != typecode || buffer.size != size)
        return false;
    copy_words(target, buffer.bytes, size);
    return true;
}

SMALL void copy_to(Object array, const void *source, size_t size)
{
    Buffer buffer;
    buffer_of(array, &buffer);
    copy_words(buffer.bytes, source, size);
}

#include "calls.h"

/* An exception jumps straight over the C, which has nothing to clean up. */
static Object call(State *state, int place, int count, const Object *arguments)
{
    RECALL(state);
    return FIRMWARE(CALL_FUNCTION, Object, Object, size_t, const Object *)(GIVEN(place), count, arguments);
}

/* The messages stay in a file, and this is given a place there. */
static void learnling_fault(const char *message)
{
    Object offset = from_number((uintptr_t)message * MESSAGE_STEP);
    FIRMWARE(CALL_FUNCTION, Object, Object, size_t, const Object *)(links.variables->fault, 1, &offset);
    __builtin_unreachable();
}

#ifndef WITH_STATE
#define WITH_STATE(state, call) call
#endif

SMALL Object enter(size_t count, const Object *arguments)
{
    (void)count;
    Buffer buffer;
    buffer_of(arguments[0], &buffer);
    State *state = buffer.bytes;
    links.variables->fault = GIVEN(RAISE);
    return WITH_STATE(state, dispatch(state, address_of(arguments[1]), arguments + 2));
}

SMALL Object bind(size_t count, const Object *arguments)
{
    return FIRMWARE(NEW_CLOSURE, Object, Object, size_t, const Object *)(&links.variables->enter, count, arguments);
}

#define SIGNATURE(least, most) ((least) << 17 | (most) << 1)

__attribute__((section(".entry"), minsize)) Object initialise(void)
{
    const void *type = links.firmware[BUILTIN_TYPE];
    links.variables->enter = (Builtin){type, SIGNATURE(2, 2 + MOST_ARGUMENTS), enter};
    links.variables->bind = (Builtin){type, SIGNATURE(2, 2), bind};
    FIRMWARE(STORE_GLOBAL, void, size_t, Object)(links.names[BIND_NAME], &links.variables->bind);
    return NONE;
}
