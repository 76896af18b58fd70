// Takes an update over the UART, and installs it only if it is authentic. update.py has the format.
//
// The tag covers the ciphertext, so nothing is decrypted before it has been checked.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "aes.h"
#include "keys.h"
#include "uart.h"

enum { LONGEST = 64 * 1024, PIECE = 1024, ENCRYPTION = 0, AUTHENTICATION = 1 };

// Two shares of each key, from `update.py keys`
extern const uint8_t stored_keys[2][2][32];

static _Alignas(4) uint8_t image[LONGEST];
static struct {
  char magic[4];
  uint32_t length, reserved[2];
  uint8_t counter[16];
} header;

// The UART holds one byte, so the sender must wait while a piece is hashed. `tessera run` does.
static void receive(void *part, size_t length) {
  for (uint8_t *byte = part; length--; byte++) *byte = uart_get();
}

static void load(aes256_key *key, int which) {
  key_import_shares(key, stored_keys[which][0], stored_keys[which][1]);
}

static bool receive_authentic(void) {
  receive(&header, sizeof header);
  if (memcmp(header.magic, "TSU1", 4) || header.length > LONGEST) return false;

  aes256_key key;
  aes256_cmac_context mac;
  load(&key, AUTHENTICATION);
  aes256_cmac_init(&mac, &key);
  key_wipe(&key);
  aes256_cmac_update(&mac, (const uint8_t *)&header, sizeof header);
  for (size_t done = 0; done < header.length; done += PIECE) {
    const size_t size = header.length - done < PIECE ? header.length - done : PIECE;
    receive(image + done, size);
    aes256_cmac_update(&mac, image + done, size);
  }
  uint8_t tag[16];
  receive(tag, sizeof tag);
  return aes256_cmac_verify(&mac, tag, sizeof tag) == 0;
}

static bool decrypt(void) {
  aes256_key key;
  load(&key, ENCRYPTION);
  const int result = aes256_ctr(image, image, header.length, header.counter, &key);
  key_wipe(&key);
  return result == 0;
}

// A product would write the image to flash. This prints the checksum that `update.py pack` did.
static void install(void) {
  uint32_t sum = 0, sums = 0;
  for (size_t i = 0; i < header.length; i++) sums += sum += image[i];
  printf("accepted: %lu bytes, checksum %08lx\n", header.length, sums);
}

int main(void) {
  if (!receive_authentic() || !decrypt()) {
    puts("rejected");
    return 1;
  }
  install();
  return 0;
}
