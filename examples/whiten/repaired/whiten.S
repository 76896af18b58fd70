/* out = text ^ key, share by share. Each share has its own register, and the two shares of a value
 * never follow one another. */
.include "function.inc"

function whiten
        lw      a4, 0(a1)       /* text, share 0 */
        lw      a6, 0(a2)       /* key, share 0 */
        lw      a5, 4(a1)       /* text, share 1 */
        lw      a7, 4(a2)       /* key, share 1 */
        xor     a4, a4, a6
        sw      a4, 0(a0)
        xor     a5, a5, a7
        sw      a5, 4(a0)
        ret
end_function whiten
