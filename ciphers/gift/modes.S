/* CTR and CMAC for every variant */
#include "mode_cmac.inc"
#include "mode_ctr.inc"

mode_cipher GIFT_SHARES, block=16, key=16, schedule=(4 * 43 * GIFT_SHARES)
define_ctr gift
define_cmac gift
