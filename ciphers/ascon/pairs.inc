/* The registers of both masked variants: share 0 of the state is in X0..X4, all even registers, and
 * share 1 in the odd ones beside them. a0..a5 and t0 stay free for the rounds and the mode. */
#define X0 s0, s2
#define X1 s4, s6
#define X2 s8, s10
#define X3 t1, t3
#define X4 t5, a6

#define X0_1 s1, s3
#define X1_1 s5, s7
#define X2_1 s9, s11
#define X3_1 t2, t4
#define X4_1 t6, a7

#define STATE_1 X0_1, X1_1, X2_1, X3_1, X4_1
#define SAVED s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
