/* An H-bridge with forward and reverse inputs, or with PWM and direction. */
#ifndef MOTOR_H
#define MOTOR_H

#include "pins.h"

static inline uint8_t motor_duty(int16_t speed)
{
    uint16_t size = speed < 0 ? -(uint16_t)speed : (uint16_t)speed;
    if (size >= MOTOR_FULL_SPEED)
        return PWM_FULL;
    return ((uint32_t)size * PWM_FULL + MOTOR_FULL_SPEED / 2) / MOTOR_FULL_SPEED;
}

/* The input that goes off does so first, so that the two are never on together. */
INLINE void motor_write(uint8_t forward, uint8_t reverse, int16_t speed)
{
    uint8_t duty = motor_duty(speed);
    if (speed < 0) {
        pwm_write(forward, 0);
        pwm_write(reverse, duty);
    } else {
        pwm_write(reverse, 0);
        pwm_write(forward, duty);
    }
}

INLINE void directed_motor_write(uint8_t pwm, uint8_t direction, int16_t speed)
{
    uint8_t duty = motor_duty(speed);
    pin_write(direction, speed < 0);
    pwm_write(pwm, duty);
}

#endif
