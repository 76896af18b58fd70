/* harness_repeat(out, in, schedule, scratch, function, times), for Monte Carlo tests.
 *
 * It calls function(out, in, schedule) an even number of times, each on the last result, and returns
 * the OR of what that returned. */
.include "function.inc"

#define OUT s0
#define SCHEDULE s1
#define SCRATCH s2
#define FUNCTION s3
#define TIMES s4
#define RESULT s5
#define SAVED ra, OUT, SCHEDULE, SCRATCH, FUNCTION, TIMES, RESULT

.macro call_into target
        mv      a0, \target
        mv      a2, SCHEDULE
        jalr    FUNCTION
        or      RESULT, RESULT, a0
        mv      a1, \target
.endm

function harness_repeat
        enter   32, SAVED
        mv      OUT, a0
        mv      SCHEDULE, a2
        mv      SCRATCH, a3
        mv      FUNCTION, a4
        mv      TIMES, a5
        li      RESULT, 0
1:      call_into SCRATCH
        call_into OUT
        addi    TIMES, TIMES, -2
        bgtz    TIMES, 1b
        mv      a0, RESULT
        leave   32, SAVED
end_function harness_repeat
