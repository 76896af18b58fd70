#include "simpleserial.h"

#include <string.h>

#include "uart.h"

#define PROTOCOL_VERSION 3
#define REQUEST_OVERHEAD 5  // COBS pointer, command, subcommand, length, CRC
#define MAX_FRAME (SS_MAX_DATA + REQUEST_OVERHEAD)

// Polynomial 0x4d, four bits at a time
#define CRC_STEP(c) (((c) << 1 ^ ((c)&0x80 ? 0x4d : 0)) & 0xff)
#define CRC_NIBBLE(n) CRC_STEP(CRC_STEP(CRC_STEP(CRC_STEP((n) << 4))))
#define CRC_FOUR(n) CRC_NIBBLE(n), CRC_NIBBLE(n + 1), CRC_NIBBLE(n + 2), CRC_NIBBLE(n + 3)

static uint8_t crc8(const uint8_t *data, size_t length) {
  static const uint8_t table[16] = {CRC_FOUR(0), CRC_FOUR(4), CRC_FOUR(8), CRC_FOUR(12)};
  uint8_t crc = 0;
  while (length--) {
    crc ^= *data++;
    crc = crc << 4 ^ table[crc >> 4];
    crc = crc << 4 ^ table[crc >> 4];
  }
  return crc;
}

void ss_reply(uint8_t letter, const void *data, size_t length) {
  uint8_t frame[MAX_FRAME];
  frame[0] = 0;
  frame[1] = letter;
  frame[2] = length;
  memcpy(frame + 3, data, length);
  frame[length + 3] = crc8(frame + 1, length + 2);

  // Each zero, and the leading byte, becomes the distance to the next zero.
  const size_t end = length + 4;
  for (size_t i = end, next_zero = end; i--;) {
    if (frame[i] != 0) continue;
    frame[i] = next_zero - i;
    next_zero = i;
  }
  for (size_t i = 0; i < end; i++) uart_put(frame[i]);
  uart_put(0);
}

// Reads up to the next zero and returns the frame's size, which exceeds MAX_FRAME if it was cut.
// Hosts send zeros to resynchronise, so empty frames are skipped.
static size_t read_frame(uint8_t *frame) {
  size_t size = 0;
  for (;;) {
    const uint8_t byte = uart_get();
    if (byte == 0 && size > 0) return size;
    if (byte == 0) continue;
    if (size < MAX_FRAME) frame[size] = byte;
    if (size <= MAX_FRAME) size++;
  }
}

static ss_status decode(uint8_t *frame, size_t size) {
  if (size > MAX_FRAME) return SS_BAD_LENGTH;
  size_t position = 0;
  while (position < size) {
    const uint8_t distance = frame[position];
    frame[position] = 0;
    position += distance;
  }
  if (position != size || size < REQUEST_OVERHEAD) return SS_STRAY_ZERO;
  if (frame[3] != size - REQUEST_OVERHEAD) return SS_BAD_LENGTH;
  return crc8(frame + 1, size - 2) == frame[size - 1] ? SS_OK : SS_BAD_CRC;
}

static ss_status dispatch(const uint8_t *frame, const ss_command *commands, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (commands[i].letter == frame[1]) return commands[i].handle(frame[2], frame + 4, frame[3]);
  }
  if (frame[1] == 'v') {
    ss_reply('r', &(uint8_t){PROTOCOL_VERSION}, 1);
  } else if (frame[1] == 'w') {
    uint8_t letters[count + 2];
    memcpy(letters, "vw", 2);
    for (size_t i = 0; i < count; i++) letters[i + 2] = commands[i].letter;
    ss_reply('r', letters, count + 2);
  } else {
    return SS_BAD_COMMAND;
  }
  return SS_OK;
}

void ss_serve(const ss_command *commands, size_t count) {
  uint8_t frame[MAX_FRAME];
  uint8_t status = decode(frame, read_frame(frame));
  if (status == SS_OK) status = dispatch(frame, commands, count);
  ss_reply('e', &status, 1);
}
