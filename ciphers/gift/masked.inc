/* The registers that rounds.inc leaves to a variant, for both masked ones. Share 0 is in even
 * registers and share 1 in odd ones. */
#define T_0 t3
#define T_1 t4
#define T T_0, T_1
#define K1 s0, s1
#define K2 s2, s3
#define K3 s4, s5
#define CONSTANT s6
#define END s7
#define SAVED K1, K2, K3, CONSTANT, END
