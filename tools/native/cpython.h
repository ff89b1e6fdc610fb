/* Makes the generated C callable from CPython. It is handed the interpreter's functions, so that
   it needs neither Python's headers nor its library. All are of the stable ABI. */

#include <setjmp.h>
#include <string.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#undef setjmp
#define setjmp _setjmp /* which leaves the signal mask alone, and so makes no system call */
#define longjmp _longjmp
#endif

typedef void *Object;

typedef struct {
    void *bytes;
    Object owner;
    intptr_t size, item_size;
    int read_only, dimensions;
    char *format;
    intptr_t *shape, *strides, *offsets;
    void *internal;
} Buffer;

enum { WITH_FORMAT = 4 };

/* library.py fills this, in this order. */
EXPORT struct {
    Object none, learning;
    void (*Py_IncRef)(Object);
    void (*Py_DecRef)(Object);
    void (*PyErr_Clear)(void);
    Object (*PyErr_Occurred)(void);
    long long (*PyLong_AsLongLong)(Object);
    Object (*PyLong_FromLong)(long);
    Object (*PyBytes_FromString)(const char *);
    int (*PyObject_IsTrue)(Object);
    Object (*PyObject_GetAttr)(Object, Object);
    Object (*PyObject_Vectorcall)(Object, const Object *, size_t, Object);
    int (*PyObject_GetBuffer)(Object, Buffer *, int);
    void (*PyBuffer_Release)(Buffer *);
} python;

/* The call under way. Only within Python can another begin, so it is set again after each. */
static struct Call {
    jmp_buf way_out;
    State *state;
} *current;

#define release python.Py_DecRef
#define from_number python.PyLong_FromLong
#define NONE retained(python.none)
#define is_address(object) false
#define address_of(object) 0

static Object retained(Object given)
{
    python.Py_IncRef(given);
    return given;
}

static Object succeeded(Object result)
{
    if (!result)
        longjmp(current->way_out, 1);
    return result;
}

static int32_t to_number(Object given)
{
    long long number = python.PyLong_AsLongLong(given);
    succeeded(number == -1 && python.PyErr_Occurred() ? 0 : given);
    return number;
}

static bool as_number(Object given, int32_t *number)
{
    long long whole = python.PyLong_AsLongLong(given);
    if (whole == -1 && python.PyErr_Occurred()) {
        python.PyErr_Clear();
        return false;
    }
    *number = whole;
    return *number == whole;
}

static bool is_learning(Object agent)
{
    Object learning = succeeded(python.PyObject_GetAttr(agent, python.learning));
    bool truth = python.PyObject_IsTrue(learning) > 0;
    release(learning);
    return truth;
}

static bool copy_from(Object array, char typecode, void *target, size_t size)
{
    Buffer buffer;
    if (python.PyObject_GetBuffer(array, &buffer, WITH_FORMAT)) {
        python.PyErr_Clear();
        return false;
    }
    bool fits = buffer.format[0] == typecode && (size_t)buffer.size == size;
    if (fits)
        memcpy(target, buffer.bytes, size);
    python.PyBuffer_Release(&buffer);
    return fits;
}

static void *bytes_of(Object array)
{
    Buffer buffer;
    python.PyObject_GetBuffer(array, &buffer, 0);
    void *bytes = buffer.bytes;
    python.PyBuffer_Release(&buffer);
    return bytes;
}

static void copy_to(Object array, const void *source, size_t size)
{
    memcpy(bytes_of(array), source, size);
}

#include "calls.h"

static Object call(State *state, int place, int count, const Object *arguments)
{
    struct Call *outer = current;
    Object result = python.PyObject_Vectorcall(GIVEN(place), arguments, count, 0);
    current = outer;
    return succeeded(result);
}

static void learnling_fault(const char *message)
{
    Object text = python.PyBytes_FromString(message);
    call(current->state, RAISE, 1, &text);
    __builtin_unreachable();
}

/* A function of the kind METH_FASTCALL, whose arguments start with the state and the entry. */
EXPORT Object enter(Object self, const Object *arguments, intptr_t count)
{
    (void)self, (void)count;
    struct Call this_call;
    this_call.state = bytes_of(arguments[0]);
    current = &this_call;
    if (setjmp(this_call.way_out))
        return 0;
    return dispatch(this_call.state, to_number(arguments[1]), arguments + 2);
}
