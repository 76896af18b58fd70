/* CTR and CMAC for every variant */
#include "mode_cmac.inc"
#include "mode_ctr.inc"

mode_cipher SPARX_SHARES, block=8, key=16, schedule=(4 * 50 * SPARX_SHARES)
define_ctr sparx
define_cmac sparx
