// What picolibc needs from the system: the standard streams on the UART, and the end of a run.
#include <stdio.h>
#include <unistd.h>

#include "soc.h"
#include "uart.h"

static int put(char c, FILE *stream) {
  (void)stream;
  uart_put(c);
  return (unsigned char)c;
}

static int get(FILE *stream) {
  (void)stream;
  return uart_get();
}

static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
FILE *const stdin = &console;
FILE *const stdout = &console;
FILE *const stderr = &console;

void _exit(int status) {
  uart_flush();
  // The register keeps eight bits, and a failure must not look like success.
  SOC_REGISTER(SOC_EXIT) = status != 0 && (status & 0xff) == 0 ? 1 : status;
  for (;;) {
  }
}

// abort() and a failed assert() end the run through these two.
pid_t getpid(void) { return 1; }

int kill(pid_t process, int signal) {
  (void)process;
  _exit(128 + signal);
}
