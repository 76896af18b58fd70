/* GIFT with Xmask2 */
#define XMASK2
#include "../ise-masked/gift.S"
