/* USART0 at 115200 baud, with a ring in each direction. */
#ifndef SERIAL_H
#define SERIAL_H

#include <avr/interrupt.h>
#include <avr/io.h>

#include "clock.h"

#define BAUD 115200UL
#define INBOX_BYTES 32 /* a whole line, which may come while the agent thinks */
#define OUTBOX_BYTES 16
#define BYTES_LOST 0 /* stands where the ring was full; no command holds it */

/* The counters run freely, and their low bits index the rings. */
static volatile uint8_t inbox[INBOX_BYTES], inbox_put, inbox_taken;
static volatile uint8_t outbox[OUTBOX_BYTES], outbox_put, outbox_taken;

ISR(USART_RX_vect)
{
    uint8_t byte = UDR0;
    uint8_t put = inbox_put;
    if ((uint8_t)(put - inbox_taken) == INBOX_BYTES) {
        put--;
        byte = BYTES_LOST;
    }
    inbox[put % INBOX_BYTES] = byte;
    inbox_put = put + 1;
    stirred = true;
}

ISR(USART_UDRE_vect)
{
    uint8_t taken = outbox_taken;
    if (taken != outbox_put)
        UDR0 = outbox[taken++ % OUTBOX_BYTES];
    if (taken == outbox_put)
        UCSR0B &= ~_BV(UDRIE0);
    outbox_taken = taken;
    stirred = true;
}

static inline void port_open(void)
{
    UCSR0A = _BV(U2X0);
    UBRR0 = (F_CPU / 8 + BAUD / 2) / BAUD - 1;
    UCSR0B = _BV(RXEN0) | _BV(TXEN0) | _BV(RXCIE0);
    PORTD |= _BV(PD0); /* with no cable, a floating input would read noise */
}

/* The next byte, or -1. */
static inline int16_t port_read(void)
{
    uint8_t taken = inbox_taken;
    if (taken == inbox_put)
        return -1;
    uint8_t byte = inbox[taken % INBOX_BYTES];
    inbox_taken = taken + 1;
    return byte;
}

static inline uint8_t port_room(void)
{
    return OUTBOX_BYTES - (uint8_t)(outbox_put - outbox_taken);
}

/* Without room, this waits 87 us at most: the port sends whether or not anyone listens. */
static inline void port_write(uint8_t byte)
{
    while (!port_room()) {
    }
    outbox[outbox_put % OUTBOX_BYTES] = byte;
    outbox_put++;
    UCSR0B |= _BV(UDRIE0);
}

#endif
