/* How the state and the schedule are held.
 *
 * The state is four rows of 32 bits. PermBits takes bit 4b + j of row r to bit b of byte r - j:
 * two unzips, a byte reversal and a rotation. Here bit i of every row and key word is held at
 * position i ^ TWIST. That order absorbs the reversal, and is the same again after each round, so
 * PermBits is 11 instructions a share. The idea of moving the representation instead of the bits is
 * from Adomnicai, Najm and Peyrin, "Fixslicing: A New GIFT Representation".
 *
 * Round t adds the key words w[t] and w[t + 2]. A share of the schedule is w[-1] to w[41]; the
 * first is there because decryption loads one word ahead. */
#define ROUNDS 40
#define TWIST 0b01010
#define WORD(t) (4 * ((t) + 1))
#define SCHEDULE_SHARE WORD(ROUNDS + 2)

/* Turns a word as loaded, with bit i at i ^ 0b11000, into the twisted order, or back. */
.macro twist word
        rori    \word, \word, 16
        unzip   \word, \word
        unzip   \word, \word
        rori    \word, \word, 16
        zip     \word, \word
        zip     \word, \word
.endm

.set .Lshares, GIFT_SHARES
