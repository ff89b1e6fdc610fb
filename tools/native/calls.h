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

/* A driver's place, the number of its arguments and whether it has a result, in one small constant. */
#define DRIVER(place, count, answers) ((place) << 3 | (count) << 1 | (answers))

/* Stands for an argument that a driver does not take, and costs no instruction. */
#define UNUSED ({ int32_t any; __asm__ volatile("" : "=r"(any)); any; })

SMALL __attribute__((noinline)) int32_t drive(State *state, int32_t first, int32_t second,
                                              int32_t third, int driver)
{
    RECALL(state);
    int32_t numbers[MOST_ARGUMENTS] = {first, second, third};
    Object arguments[MOST_ARGUMENTS];
    int count = driver >> 1 & 3;
    for (int index = 0; index < count; index++)
        arguments[index] = from_number(numbers[index]);
    Object result = call(state, driver >> 3, count, arguments);
    for (int index = 0; index < count; index++)
        release(arguments[index]);
    int32_t number = driver & 1 ? to_number(result) : 0;
    release(result);
    return number;
}

static void breathe(State *state)
{
    RECALL(state);
    if (++((Robot *)state)->turns % TURNS_A_BREATH == 0)
        drive(state, UNUSED, UNUSED, UNUSED, DRIVER(BREATHE, 0, 0));
}

SMALL void mark(State *state, uint8_t event, int32_t value)
{
    RECALL(state);
    Object listener = GIVEN(MARK);
    if (is_address(listener))
        ((volatile int32_t *)address_of(listener))[event] = value;
    else if (listener)
        drive(state, event, value, UNUSED, DRIVER(MARK, 2, 0));
}

SMALL int32_t take_reward(State *state, Object given)
{
    RECALL(state);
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
    RECALL(state);
    if (!copy_from(given, 'h', observation, size)) {
        Object plain = call(state, AS_OBSERVATION, 1, &given);
        copy_from(plain, 'h', observation, size);
        release(plain);
    }
}
