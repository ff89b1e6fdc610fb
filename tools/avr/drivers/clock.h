/* Timer1 runs freely at 2 MHz. It tells the time, wakes the processor and times the servos. */
#ifndef CLOCK_H
#define CLOCK_H

#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <stdbool.h>

#define TICKS_PER_US 2
#define TICKS_PER_MS 2000L

/* A compare value for this tick or just before it. simavr never matches 0. */
#define COMPARE(tick) ((uint16_t)(tick) ? (uint16_t)(tick) : 0xffff)

/* The clock wraps every 36 minutes. It starts 4 s short of that, so that every run crosses it. */
static volatile uint16_t clock_overflows = (uint16_t)-128;

/* Set by each interrupt that may have made work, so that none is slept through. */
static volatile bool stirred;

ISR(TIMER1_OVF_vect)
{
    clock_overflows++;
    stirred = true;
}

ISR(TIMER1_COMPB_vect)
{
    stirred = true;
}

static inline void clock_open(void)
{
    TCCR1A = 0;
    TCCR1B = _BV(CS11);
    TIMSK1 = _BV(TOIE1) | _BV(OCIE1B);
    SMCR = SLEEP_MODE_IDLE | _BV(SE);
}

static __attribute__((unused)) uint32_t clock_now(void)
{
    cli();
    uint16_t low = TCNT1;
    uint16_t high = clock_overflows;
    if (TIFR1 & _BV(TOV1) && low < 0x8000)
        high++;
    sei();
    return (uint32_t)high << 16 | low;
}

static inline void clock_alarm(uint32_t tick)
{
    cli(); /* the timer's 16-bit registers share one latch */
    OCR1B = COMPARE(tick);
    sei();
}

static inline void clock_doze(void)
{
    cli();
    if (!stirred) {
        sei(); /* takes effect only after the next instruction */
        sleep_cpu();
    }
    sei();
    stirred = false;
}

#endif
