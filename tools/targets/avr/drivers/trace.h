/* The tracer's two rings take the RAM that the variables and the stack leave. Start-up does not clear
   it, so the kept one outlasts the reset that opening the serial port brings. */
#ifndef TRACE_H
#define TRACE_H

#include <avr/pgmspace.h>
#include <string.h>

#include "serial.h"

enum { LIVE, KEPT, COLUMNS, CAUSE };

#define ROW_BYTES sizeof trace_row
#define PLACES (sizeof trace_places / sizeof *trace_places / 2)

typedef struct {
    uint16_t sum; /* of all that follows */
    uint16_t places[PLACES];
    const FLASH char *cause;
    uint8_t rings[]; /* the kept one, and then the live one */
} Spare;

extern Spare spare __asm__("__heap_start");

static const FLASH char TRACE_COLUMNS[] = COLUMNS_TEXT;
static const FLASH char *trace_cause; /* of the next snapshot, if that is for a fault */
static uint16_t ring_bytes;

static uint16_t trace_sum(void)
{
    uint16_t sum = TRACE_STAMP;
    for (uint8_t *byte = (uint8_t *)spare.places; byte < spare.rings + ring_bytes; byte++)
        sum += (sum << 1) + *byte;
    return sum;
}

static inline void trace_open(void)
{
    uint16_t room = (RAMEND + 1 - STACK_BYTES - (uint16_t)spare.rings) / 2;
    ring_bytes = room - room % ROW_BYTES;
    if (spare.sum == trace_sum())
        memcpy(trace_places + PLACES, spare.places, sizeof spare.places);
    else
        spare.cause = 0;
}

uint16_t trace_store(uint16_t slot)
{
    uint16_t at = slot * ROW_BYTES;
    memcpy(spare.rings + ring_bytes + at, trace_row, ROW_BYTES);
    return at + ROW_BYTES == ring_bytes ? 0 : slot + 1;
}

void trace_snapshot(void)
{
    memcpy(spare.rings, spare.rings + ring_bytes, ring_bytes);
    memcpy(spare.places, trace_places, sizeof spare.places);
    spare.cause = trace_cause;
    spare.sum = trace_sum();
}

bool trace_fetch(uint8_t source, uint16_t slot)
{
    uint16_t at = slot * ROW_BYTES;
    if (source <= KEPT) {
        memcpy(trace_taken, spare.rings + (source == LIVE ? ring_bytes : 0) + at, ROW_BYTES);
        return true;
    }
    const char *text = (const char *)(uint16_t)(source == CAUSE ? spare.cause : TRACE_COLUMNS);
    if (!text || at >= strlen_P(text))
        return false;
    strncpy_P((char *)trace_taken, text + at, ROW_BYTES);
    return true;
}

uint16_t trace_transmit(uint16_t sent)
{
    if (port_room())
        port_write(trace_line[sent++]);
    return sent;
}

#endif
