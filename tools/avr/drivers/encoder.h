/* Quadrature encoders on any pins. ENCODER_PINS(each) names the number and pins of each one. */
#ifndef ENCODER_H
#define ENCODER_H

#include <avr/interrupt.h>

#include "pins.h"

static volatile int16_t encoder_counts[ENCODERS];
static uint8_t encoder_phases[ENCODERS];

INLINE uint8_t encoder_phase(uint8_t a, uint8_t b)
{
    uint8_t second = pin_read(b);
    return second << 1 | (pin_read(a) ^ second);
}

/* Counts up when `a` leads. A jump of two phases has no direction, and is left out. */
INLINE void encoder_follow(uint8_t encoder, uint8_t a, uint8_t b)
{
    uint8_t phase = encoder_phase(a, b);
    uint8_t turn = (phase - encoder_phases[encoder]) & 3;
    encoder_phases[encoder] = phase;
    if (turn & 1)
        encoder_counts[encoder] += 2 - turn;
}

ISR(PCINT0_vect)
{
    ENCODER_PINS(encoder_follow);
}

ISR(PCINT1_vect, ISR_ALIASOF(PCINT0_vect));
ISR(PCINT2_vect, ISR_ALIASOF(PCINT0_vect));

INLINE void pin_watch(uint8_t pin)
{
    *(pin < 8 ? &PCMSK2 : pin < 14 ? &PCMSK0 : &PCMSK1) |= PIN_MASK(pin);
    PCICR |= _BV(pin < 8 ? PCIE2 : pin < 14 ? PCIE0 : PCIE1);
}

INLINE void encoder_open(uint8_t encoder, uint8_t a, uint8_t b)
{
    cli();
    encoder_phases[encoder] = encoder_phase(a, b);
    encoder_counts[encoder] = 0;
    pin_watch(a);
    pin_watch(b);
    sei();
}

static inline int16_t encoder_read(uint8_t encoder)
{
    cli();
    int16_t count = encoder_counts[encoder];
    encoder_counts[encoder] = 0;
    sei();
    return count;
}

#endif
