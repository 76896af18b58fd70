/* void published_and(uint32_t *z, const uint32_t *a, const uint32_t *b) */
#include "gadget.inc"
.include "function.inc"

function published_and
        lw      a4, 0(a1)
        lw      a5, 0(a2)
        published a3, a4, a5
        sw      a3, 0(a0)
        ret
end_function published_and
