/* SM4 with Xmask2 */
#define XMASK2
#include "../ise-masked/sm4.S"
