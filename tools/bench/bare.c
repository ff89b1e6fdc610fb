/* Plays a tape to an agent's C, with nothing else on the Pico. Each call lies between two marks. */
#include "agent.c"
#include "tape.h"

#define MARKS ((volatile int32_t *)0x30000000)
enum { TAPE_START, TAPE_STEP, TAPE_SKIP, TAPE_END };

extern uint32_t data_source[], data_start[], data_end[], bss_end[];

void learnling_fault(const char *message)
{
    for (;;)
        MARKS[MARK_FINISHED] = message != 0;
}

__attribute__((section(".entry"))) void boot(void)
{
    for (volatile uint32_t *word = data_start; word < bss_end; word++)
        *word = word < data_end ? data_source[word - data_start] : 0;
    for (const int16_t *row = TAPE; row < TAPE + sizeof TAPE / 2; row += TAPE_WIDTH) {
        agent_learning = row[1];
        for (int index = 0; index < AGENT_OBSERVATION_LENGTH; index++)
            agent_observation[index] = row[3 + index];
        void (*volatile call)(int16_t) = row[0] == TAPE_STEP ? agent_step : agent_end;
        void (*volatile begin)(void) = row[0] == TAPE_START ? agent_start : agent_skip;
        MARKS[MARK_BEFORE] = 0;
        if (row[0] == TAPE_STEP || row[0] == TAPE_END)
            call(row[2]);
        else
            begin();
        MARKS[MARK_AFTER] = row[0] != TAPE_END && agent_action[0] != row[3 + AGENT_OBSERVATION_LENGTH];
    }
    learnling_fault(0);
}
