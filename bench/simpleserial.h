// SimpleSerial 2.1 over the UART: COBS frames with a CRC-8.
#ifndef TESSERA_SIMPLESERIAL_H
#define TESSERA_SIMPLESERIAL_H

#include <stddef.h>
#include <stdint.h>

#define SS_MAX_DATA 249

// Codes of the acknowledgement that ends every exchange. The protocol reserves those below 16.
typedef enum {
  SS_OK = 0,
  SS_BAD_COMMAND = 1,
  SS_BAD_CRC = 2,
  SS_BAD_LENGTH = 4,
  SS_STRAY_ZERO = 5,
  SS_BAD_ADDRESS = 16,
  SS_UNSUPPORTED = 17,
} ss_status;

typedef struct {
  uint8_t letter;
  ss_status (*handle)(uint8_t subcommand, const uint8_t *data, size_t length);
} ss_command;

void ss_reply(uint8_t letter, const void *data, size_t length);

// Answers one request with one of `commands`, or with the built-in 'v' and 'w'.
void ss_serve(const ss_command *commands, size_t count);

#endif
