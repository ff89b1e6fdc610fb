/* These take the place of two of libgcc's routines, and keep to their registers. */

/* r27:r26 * r19:r18 gives r25:r22, signed, in 28 cycles rather than 45. */
    .section .text.multiply, "ax", @progbits
    .global __mulhisi3
__mulhisi3:
    movw r22, r26 /* mulsu reaches only r16 to r23 */
    muls r23, r19
    movw r24, r0
    mulsu r23, r18
    sbci r25, 0
    mov r23, r0
    add r24, r1
    clr r1
    adc r25, r1
    mulsu r19, r22
    sbci r25, 0
    add r23, r0
    adc r24, r1
    clr r1
    adc r25, r1
    mul r26, r18
    mov r22, r0
    add r23, r1
    clr r1
    adc r24, r1
    adc r25, r1
    ret

/* r25:r22 / r21:r18 gives a quotient in r21:r18 and the rest in r25:r22. It takes about 230 cycles
   rather than 600, or twice that if the quotient passes 16 bits. It may change r26, r27, r30 and
   r31, but the signed division keeps its signs in r0 and the T flag. */
    .section .text.divide, "ax", @progbits
    .global __udivmodsi4
__udivmodsi4:
    cp r20, r1
    cpc r21, r1
    brne wide_divisor
    cp r24, r18
    cpc r25, r19
    brlo low_word
    movw r30, r22
    movw r22, r24
    clr r24
    clr r25
    rcall sixteen_bits
    movw r20, r22
    movw r22, r30
low_word:
    rcall sixteen_bits
    movw r18, r22
    movw r22, r24
    clr r24
    clr r25
    ret

/* r25:r22 / r19:r18, where r25:r24 is below the divisor. The rest stays there. */
sixteen_bits:
    ldi r26, 16
1:  lsl r22
    rol r23
    rol r24
    rol r25
    brcs 2f
    cp r24, r18
    cpc r25, r19
    brlo 3f
2:  sub r24, r18
    sbc r25, r19
    inc r22
3:  dec r26
    brne 1b
    ret

/* The quotient fits 16 bits, so the rest starts as the high word, in r27:r24. */
wide_divisor:
    clr r26
    clr r27
    ldi r30, 16
1:  lsl r22
    rol r23
    rol r24
    rol r25
    rol r26
    rol r27
    cp r24, r18
    cpc r25, r19
    cpc r26, r20
    cpc r27, r21
    brlo 2f
    sub r24, r18
    sbc r25, r19
    sbc r26, r20
    sbc r27, r21
    inc r22
2:  dec r30
    brne 1b
    movw r18, r22
    clr r20
    clr r21
    movw r22, r24
    movw r24, r26
    ret
