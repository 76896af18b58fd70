// The UART: 8N1 at the board's rate, or a sixth of it. It holds one received byte.
#ifndef TESSERA_UART_H
#define TESSERA_UART_H

#include "soc.h"

// Bits of the status register
#define UART_RECEIVED 0x1  // a byte is waiting; reading the data register takes it
#define UART_SENDING 0x2   // a write to the data register would be ignored
#define UART_OVERRUN 0x4   // the waiting byte replaced one that was never read
#define UART_SLOW 0x8      // a sixth of the rate; the only bit that can be written

#ifndef __ASSEMBLER__
#include <stdbool.h>

void uart_put(uint8_t byte);

// Waits until the last byte has left the pin.
void uart_flush(void);

// Chooses a sixth of the board's rate (230,400 baud becomes 38,400), until the next reset.
void uart_slow(bool slow);

static inline uint32_t uart_status(void) { return SOC_REGISTER(SOC_UART_STATUS); }

// Waits for a byte.
static inline uint8_t uart_get(void) {
  while (!(uart_status() & UART_RECEIVED)) {
  }
  return SOC_REGISTER(SOC_UART_DATA);
}
#endif

#endif
