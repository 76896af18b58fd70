// For functions that run on the ARX element and have no way to return an error.
//
// Such a function writes every data word that its program reads, constants included, so it shares
// the element with any other. It wipes its secrets from there with arx_wipe.
#ifndef TESSERA_ARX_CALL_H
#define TESSERA_ARX_CALL_H

#include "../bsp/trap.h"
#include "arx.h"
#include "wipe.h"

// Traps if the element is running another program, or still holds an error of one.
static inline __attribute__((always_inline)) void arx_call(const arx_program_t *program) {
  if (__builtin_expect(arx_run(program), ARX_OK)) refuse(REFUSED_BUSY);
}

// Declares a program, and defines `void function_load(void)`, which runs it on whatever the data
// memory holds. That makes it resident and the driver's latest, so `function` starts it at once.
#define ARX_LOADER(function, program) ARX_LOADER_OF_EXPANDED(function, program)
#define ARX_LOADER_OF_EXPANDED(function, program) \
  extern const arx_program_t program;             \
  void function##_load(void) { arx_call(&program); }

#endif
