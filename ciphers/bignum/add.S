/* Addition. limbs.inc has the register map. */
#include "limbs.inc"

function bignum_add
        widen
        add_limbs
        mv      a0, CARRY
        forget  X, CARRY, LO, HI
        narrow
        ret
end_function bignum_add
