/* A task's hold on pins and time. The includer supplies task_drive, task_sense and io_overruns. */
#ifndef IO_H
#define IO_H

#include <avr/wdt.h>

#include "clock.h"
#include "marks.h"

/* One slice of background work may take this long, so none starts closer to a deadline. */
#define SLICE_TICKS (3 * TICKS_PER_MS)
#define PATIENCE 16
#define LONGEST_REST_MS 60000L

/* Do one slice of the work that may not delay a step, and say whether more is ready. */
static bool background(void);
static void rest(int32_t ms);

#include "parts.h"

static uint32_t woke;
static uint8_t rests_without_slice;

static void rest_until(uint32_t due)
{
    woke = due;
    clock_alarm(due + 1);
    /* A task that never waits long enough for a slice must still hear `pause`, and still save. */
    if (rests_without_slice == PATIENCE)
        background();
    else
        rests_without_slice++;
    for (;;) {
        wdt_reset();
        int32_t left = woke - clock_now();
        if (left <= 0)
            return;
        if (left >= SLICE_TICKS) {
            rests_without_slice = 0;
            if (background())
                continue;
        }
        clock_doze();
    }
}

static void rest(int32_t ms)
{
    do {
        int32_t part = ms < LONGEST_REST_MS ? ms : LONGEST_REST_MS;
        rest_until(clock_now() + part * TICKS_PER_MS);
        ms -= part;
    } while (ms > 0);
}

/* From here on, the pins are driven and every output is off. */
static inline void io_open(void)
{
    parts_stop();
    clock_open();
#ifdef SERVO_PINS
    servos_open();
#endif
}

void io_start(void)
{
    parts_start();
    woke = clock_now();
}

void io_stop(void)
{
    parts_stop();
}

/* Only the servos stay on. The next wait or tick brings the other outputs back. */
void io_rest(int32_t ms)
{
    parts_rest();
    rest(ms);
}

void io_wait(int32_t ms)
{
    parts_write();
    rest(ms);
    parts_read();
}

void io_tick(void)
{
    parts_write();
    uint32_t now = clock_now();
    uint32_t due = woke + PERIOD_MS * TICKS_PER_MS;
    if ((int32_t)(due - now) < 0) {
        /* Catching up would shorten the next periods too, so the beat restarts from here. */
        io_overruns++;
        due = now;
    }
    rest_until(due);
    parts_read();
}

#endif
