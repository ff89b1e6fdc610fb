/* Every function needs the robot's state. On Arm it stays in r9, which the compiler is told to leave
   alone, and which the firmware preserves. The optimizer then drops it from each call. */

#define RECALL(state) __asm__("mov %0, r9" : "=l"(state))

/* An entry can be called by an interrupt, or by another robot's driver, so it puts r9 back.
   After an exception, MicroPython does that. */
#define WITH_STATE(state, call) \
    ({ \
        void *theirs; \
        __asm__ volatile("mov %0, r9\n mov r9, %1" : "=&l"(theirs) : "l"(state) : "memory"); \
        Object result = call; \
        __asm__ volatile("mov r9, %0" : : "l"(theirs) : "memory"); \
        result; \
    })
