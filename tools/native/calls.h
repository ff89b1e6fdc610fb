/* How Python calls the generated C, and how that calls Python. An interpreter's header comes first,
   and after this the drivers and `dispatch`, which are generated too. */

typedef struct {
    State state;
    Object given[GIVEN_COUNT];
    uintptr_t turns;
} Robot;

#define GIVEN(place) (((Robot *)state)->given[place])
#define FIELD(name) state->name, sizeof state->name
#define TURNS_A_BREATH 1024

static Object dispatch(State *state, int entry, const Object *arguments);
static Object call(State *state, int place, int count, const Object *arguments);

/* Call a driver. `counts` is twice the number of its arguments, plus 1 if it has a result. */
SMALL __attribute__((noinline)) int32_t drive(State *state, int place, int counts,
                                              const int32_t *numbers)
{
    Object arguments[MOST_ARGUMENTS];
    int count = counts >> 1;
    for (int index = 0; index < count; index++)
        arguments[index] = from_number(numbers[index]);
    Object result = call(state, place, count, arguments);
    for (int index = 0; index < count; index++)
        release(arguments[index]);
    int32_t number = counts & 1 ? to_number(result) : 0;
    release(result);
    return number;
}

static void breathe(State *state)
{
    if (++((Robot *)state)->turns % TURNS_A_BREATH == 0)
        drive(state, BREATHE, 0, 0);
}

SMALL void mark(State *state, uint8_t event, int32_t value)
{
    Object listener = GIVEN(MARK);
    if (is_address(listener))
        ((volatile int32_t *)address_of(listener))[event] = value;
    else if (listener)
        drive(state, MARK, 2 * 2, (int32_t[]){event, value});
}

SMALL int32_t take_reward(State *state, Object given)
{
    int32_t reward;
    if (!as_number(given, &reward) || reward <= -(1L << 30) || reward >= 1L << 30) {
        Object plain = call(state, AS_REWARD, 1, &given);
        reward = to_number(plain);
        release(plain);
    }
    return reward;
}

SMALL void take_observation(State *state, Object given, int16_t *observation, size_t size)
{
    if (!copy_from(given, 'h', observation, size)) {
        Object plain = call(state, AS_OBSERVATION, 1, &given);
        copy_from(plain, 'h', observation, size);
        release(plain);
    }
}
