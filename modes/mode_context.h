// What all modes have in common.
//
// Keys are shares, as keys.h makes them. Everything else is plain bytes of any length and
// alignment, so a masked variant protects the key and the state, and not the text. Pieces are
// fastest if they begin on a word and are whole blocks. Any split into pieces gives the same
// result. An output may be the same buffer as its input, and must not overlap it otherwise.
//
// `init` gives the caller's key a fresh mask, and the context its own copy with yet another. With a
// block cipher, that is refreshed again after every 1,024 bytes. `final` wipes the context; if you
// give up on one, call key_wipe.
//
// A context knows its own address. Using one that was copied, moved, finished or never started is
// a trap, since it would repeat shares or a key stream. Nothing is allocated.
#ifndef TESSERA_MODE_CONTEXT_H
#define TESSERA_MODE_CONTEXT_H

#include <stddef.h>
#include <stdint.h>

#define MUST_BE_CHECKED __attribute__((warn_unused_result))

// Its members are private. mode_context.inc has the same layout.
#define MODE_CONTEXT(block_type, key_type, schedule_type) \
  struct {                                                \
    uint32_t position[13];                                \
    block_type stream, input;                             \
    key_type key;                                         \
    schedule_type schedule;                               \
  }

#endif
