/* Start-up, the watchdog and faults. All that the robot does is in robot.c, from the Python. */

#include "build.h"
#include "robot.h"

#include <avr/wdt.h>

#include "channels.h"
#include "clock.h"
#include "marks.h"
#include "memory.h"
#include "serial.h"
#ifdef TRACE_STAMP
#include "trace.h"
#endif

#define START_DELAY_MS 2000 /* in which `pause` keeps the robot from starting */
#define HALF_A_SECOND (_BV(WDP2) | _BV(WDP0))
#define AWAKE (BUILD_STAMP ^ 0x5ac3U)

static const FLASH char HUNG[] = "the watchdog found the program stuck";
static const FLASH char RESET[] = "the chip was reset in mid-step, perhaps by its watchdog";
static const FLASH char PAUSED[] = "";
static const FLASH char *fault;

/* Optiboot wipes the cause of a reset. This outlasts one, and tells if the program was at work. */
static volatile uint16_t awake __attribute__((section(".noinit")));

/* Turn every output off, empty the stack and enter main again. The weights stay as they are. */
void learnling_fault(const FLASH char *message)
{
    cli();
    channels_close();
    fault = message;
    SP = RAMEND;
    __asm__ volatile("jmp main" ::: "memory");
    __builtin_unreachable();
}

void unwind(void)
{
    learnling_fault(PAUSED);
}

/* If even this cannot run, the next time-out resets the chip, which lets go of every pin. */
ISR(WDT_vect)
{
    learnling_fault(HUNG);
}

static void watchdog_arm(void)
{
    wdt_reset();
    __asm__ volatile("sts %0, %1\n\tsts %0, %2" /* the second write must follow within 4 cycles */
                     :
                     : "n"(_SFR_MEM_ADDR(WDTCSR)), "r"((uint8_t)(_BV(WDCE) | _BV(WDE))),
                       "r"((uint8_t)(_BV(WDIE) | _BV(WDE) | HALF_A_SECOND)));
}

void watchdog_feed(void)
{
    wdt_reset();
}

void clock_doze(int32_t due)
{
    awake = 0;
    clock_sleep(due);
    awake = AWAKE;
}

static void say(const FLASH char *text)
{
    while (*text)
        port_write(*text++);
}

/* A bootloader leaves the EEPROM as it was. Older saves must not hide weights that are baked in,
   and another agent's saves must not keep this one from saving. */
static void move_in(void)
{
    if (BAKED_WEIGHTS)
        memory_unseal();
    robot_scan();
    robot_make_room();
    memory_set_stamp(BUILD_STAMP);
}

static void boot(uint8_t cause)
{
    bool cut_short = !cause && awake == AWAKE;
    awake = 0;
    channels_close();
    clock_open();
    channels_boot();
    port_open();
#ifdef TRACE_STAMP
    trace_open();
#endif
    sei();
#ifdef STOPPABLE_PARTS
    robot_halt(); /* a servo may still be turning on its last pulse from before a reset */
#endif
    if (SAVING && memory_stamp() != BUILD_STAMP)
        move_in();
    robot_resume();
    if (cause & _BV(WDRF) || cut_short)
        learnling_fault(cut_short ? RESET : HUNG);
    robot_learn();
    for (uint8_t rests = 0; rests < START_DELAY_MS / REST_MS; rests++)
        robot_rest();
}

static void recover(void)
{
    static const FLASH char before[] = "\r\nfault ", after[] = "\r\n";
    sei();
    robot_halt();
    if (fault == PAUSED)
        return;
#ifdef TRACE_STAMP
    if (fault != RESET) { /* which may only be that of a cable that has come to fetch the trace */
        trace_cause = fault;
        robot_keep_trace();
        trace_cause = 0;
    }
#endif
    robot_hang_up();
    say(before);
    say(fault);
    say(after);
}

__attribute__((used, OS_main)) int main(void)
{
    uint8_t cause = MCUSR;
    MCUSR = 0;
    watchdog_arm();
    if (fault)
        recover();
    else
        boot(cause);
    for (;;)
        robot_turn();
}
