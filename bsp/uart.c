#include "uart.h"

void uart_flush(void) {
  while (uart_status() & UART_SENDING) {
  }
}

void uart_put(uint8_t byte) {
  uart_flush();
  SOC_REGISTER(SOC_UART_DATA) = byte;
}

void uart_slow(bool slow) {
  uart_flush();
  SOC_REGISTER(SOC_UART_STATUS) = slow ? UART_SLOW : 0;
}
