// Pi-Cipher's star operation and permutation, version 2, on words of 16, 32 and 64 bits.
//
// A chunk is four words and a state is four chunks. No variant is masked. An output may be the
// same array as an input.
#ifndef TESSERA_PI_H
#define TESSERA_PI_H

#include <stdint.h>

// z = x * y
void pi_star16(uint16_t z[4], const uint16_t x[4], const uint16_t y[4]);
void pi_star32(uint32_t z[4], const uint32_t x[4], const uint32_t y[4]);
void pi_star64(uint64_t z[4], const uint64_t x[4], const uint64_t y[4]);

void pi_permute16(uint16_t out[16], const uint16_t in[16]);
void pi_permute32(uint32_t out[16], const uint32_t in[16]);
void pi_permute64(uint64_t out[16], const uint64_t in[16]);

#endif
