// The system calls behind the rest of the C library, for a SoC with no files and no calendar.
// A program may define any of these itself.
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "counters.h"
#include "uart.h"

#define WEAK __attribute__((weak))

static int fail(int reason) {
  errno = reason;
  return -1;
}

WEAK int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  (void)zone;
  *time = (struct timeval){0};
  return 0;
}

// clock() counts cycles.
WEAK clock_t times(struct tms *used) {
  *used = (struct tms){.tms_utime = read_cycles()};
  return used->tms_utime;
}

WEAK int isatty(int file) { return file >= STDIN_FILENO && file <= STDERR_FILENO; }

WEAK ssize_t write(int file, const void *bytes, size_t size) {
  if (!isatty(file)) return fail(EBADF);
  for (size_t i = 0; i < size; i++) uart_put(((const uint8_t *)bytes)[i]);
  return size;
}

WEAK ssize_t read(int file, void *bytes, size_t size) {
  if (!isatty(file)) return fail(EBADF);
  if (size) *(uint8_t *)bytes = uart_get();
  return size > 0;
}

WEAK int open(const char *path, int flags, ...) {
  (void)path, (void)flags;
  return fail(ENOENT);
}

WEAK int close(int file) { return isatty(file) ? 0 : fail(EBADF); }

WEAK off_t lseek(int file, off_t offset, int whence) {
  (void)offset, (void)whence;
  return fail(isatty(file) ? ESPIPE : EBADF);
}
