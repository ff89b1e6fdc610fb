/* The EEPROM, a byte at a time. A write goes on by itself for 3.3 ms. */
#ifndef MEMORY_H
#define MEMORY_H

#include <avr/eeprom.h>

#include "clock.h"

ISR(EE_READY_vect)
{
    EECR &= ~_BV(EERIE);
    stirred = true;
}

static inline bool memory_ready(void)
{
    return eeprom_is_ready();
}

static inline uint8_t memory_read(uint16_t address)
{
    return eeprom_read_byte((const uint8_t *)address);
}

/* A byte that is unchanged is not written, and so does not wear. */
static inline void memory_write(uint16_t address, uint8_t byte)
{
    eeprom_update_byte((uint8_t *)address, byte);
    EECR |= _BV(EERIE);
}

#endif
