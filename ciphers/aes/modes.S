/* CTR and CMAC for every variant */
#include "mode_cmac.inc"
#include "mode_ctr.inc"

.macro define_modes name, key_bytes, rounds
        mode_cipher AES_SHARES, block=16, key=\key_bytes, schedule=(32 * (\rounds + 1))
        define_ctr \name
        define_cmac \name
.endm

define_modes aes, 16, 10
define_modes aes192, 24, 12
define_modes aes256, 32, 14
