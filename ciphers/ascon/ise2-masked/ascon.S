/* Ascon with Xmask2 */
#define XMASK2
#include "../ise-masked/ascon.S"
