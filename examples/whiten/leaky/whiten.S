/* out = text ^ key, share by share. The answer is right, and it leaks. */
.include "function.inc"

function whiten
        lw      a4, 0(a1)       /* text, share 0 */
        lw      a5, 4(a1)       /* text, share 1 */
        lw      a6, 0(a2)       /* key, share 0 */
        xor     a4, a4, a6
        sw      a4, 0(a0)
        lw      a6, 4(a2)       /* key, share 1 */
        xor     a5, a5, a6
        sw      a5, 4(a0)
        ret
end_function whiten
