#include "arx.h"

enum { PLACES = 8 };

// Programs follow one another round the ring. The element takes a position modulo its size.
static uint32_t loaded;
static arx_place_t places[PLACES];
static uint32_t next_place;
arx_place_t arx_last_started;

// A program is lost one word before it is overwritten, since the element waits at the load address.
static void forget_if_lost(arx_place_t *place) {
  if (loaded - place->position >= ARX_RING_WORDS) place->program = NULL;
}

static const arx_place_t *find(const arx_program_t *program) {
  for (size_t i = 0; i < PLACES; i++) {
    if (places[i].program == program) return &places[i];
  }
  return NULL;
}

static bool ends_in_halt(const arx_program_t *program) {
  return program->count && program->words[program->count - 1] == ARX_HALT;
}

static void append(const arx_program_t *program) {
  if (program->count < ARX_RING_WORDS) {
    places[next_place++ % PLACES] = (arx_place_t){program, loaded};
  }
  arx_feed(program->words, program->count);
}

void arx_reset(void) {
  ARX_REGISTER(ARX_STATUS) = 0;
  loaded = 0;
  for (size_t i = 0; i < PLACES; i++) places[i].program = NULL;
  arx_last_started.program = NULL;
}

void arx_feed(const uint32_t *words, size_t count) {
  ARX_REGISTER(ARX_LOAD_ADDRESS) = loaded;
  loaded += count;
  while (count) {
    const size_t room = ARX_REGISTER(ARX_ROOM), piece = room < count ? room : count;
#pragma GCC unroll 4
    for (size_t i = 0; i < piece; i++) ARX_REGISTER(ARX_LOAD) = words[i];
    words += piece;
    count -= piece;
  }
  for (size_t i = 0; i < PLACES; i++) forget_if_lost(&places[i]);
  forget_if_lost(&arx_last_started);
}

int arx_load(const arx_program_t *program) {
  if (!program) return ARX_NO_PROGRAM;
  if (!ends_in_halt(program)) return ARX_NO_HALT;
  if (program->count >= ARX_RING_WORDS) return ARX_TOO_LONG;
  if (!find(program)) append(program);
  return ARX_OK;
}

int arx_open(void) {
  if (arx_busy()) return ARX_BUSY;
  arx_last_started = (arx_place_t){NULL, loaded};
  ARX_REGISTER(ARX_LOAD_ADDRESS) = loaded;
  ARX_REGISTER(ARX_START) = loaded;
  return ARX_OK;
}

int arx_start_another(const arx_program_t *program) {
  if (!program) return ARX_NO_PROGRAM;
  const arx_place_t *place = find(program);
  if (place) {
    ARX_REGISTER(ARX_START) = place->position;
    arx_last_started = *place;
    return ARX_OK;
  }
  if (!ends_in_halt(program)) return ARX_NO_HALT;
  int result = arx_open();
  if (result) return result;
  arx_last_started.program = program;
  append(program);
  return ARX_OK;
}

int arx_recover(uint32_t status) {
  arx_reset();
  return status & ARX_STATUS_ILLEGAL ? ARX_ILLEGAL : ARX_REFUSED;
}

uint32_t arx_stopped_at(void) {
  return (ARX_REGISTER(ARX_PC) - arx_last_started.position) % ARX_RING_WORDS;
}
