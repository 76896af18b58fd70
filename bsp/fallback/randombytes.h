// Random bytes from the SoC's generator, under the name that SUPERCOP and pqm4 use. A header of
// your own with this name comes first.
#ifndef TESSERA_RANDOMBYTES_H
#define TESSERA_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

// Returns 0. Your own declaration may have a 64-bit size, and no result.
int randombytes(uint8_t *bytes, size_t size);

#endif
