/* CTR and CMAC for every variant */
#include "mode_cmac.inc"
#include "mode_ctr.inc"

mode_cipher SPECK_SHARES, block=8, key=16, schedule=(4 * 27 * SPECK_SHARES)
define_ctr speck
define_cmac speck
