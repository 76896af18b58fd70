/* ChaCha20 with Xmask2 */
#define XMASK2
#include "../ise-masked/chacha20.S"
