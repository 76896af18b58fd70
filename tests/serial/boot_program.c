// Reports its initialised data, changes it, and then obeys one-letter commands.
#include <stdint.h>

#include "uart.h"

#ifndef DATA_BYTES
#define DATA_BYTES 5
#endif

extern char __heap_start[], __heap_end[];

static volatile char data[DATA_BYTES] = {'a', [DATA_BYTES - 1] = 'z'};
static volatile char cleared;
static const char constant[] = "constant";

int main(void) {
  uart_put(data[0]);
  uart_put(data[DATA_BYTES - 1]);
  uart_put('0' + cleared);
  for (;;) {
    const uint8_t command = uart_get();
    if (command == 'x') return uart_get();
    if (command == 'd') data[0]++, data[DATA_BYTES - 1]--, cleared++;
    if (command == 'c') *(volatile char *)constant ^= 1;
    if (command == 'w') SOC_REGISTER(0x12000) = 0;
    if (command == 'm') {
      for (volatile char *byte = __heap_start; byte < __heap_end; byte += 64) *byte = 0x55;
    }
    uart_put(command);
    if (command == 's') uart_slow(true);
    while (command == 'h') {
    }
    while (command == 't') uart_put(0xf5);
  }
}
