#include <stdint.h>
int pad_encrypt(volatile uint32_t *o, volatile uint32_t *k, volatile uint32_t *t) {
  *o = *k ^ *t;
  return *o != (*k ^ *t);
}
