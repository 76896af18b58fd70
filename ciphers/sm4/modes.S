/* CTR and CMAC for every variant */
#include "mode_cmac.inc"
#include "mode_ctr.inc"

mode_cipher SM4_SHARES, block=16, key=16, schedule=(4 * 72)
define_ctr sm4
define_cmac sm4
