// The heap and hart 0's stack grow towards each other, and the stack's limit follows the heap.
#ifndef TESSERA_HEAP_H
#define TESSERA_HEAP_H

#include <stdbool.h>

// For harts.c. Only hart 0 can move its limit, so while other harts run, half of the free room is
// set aside for what they allocate.
void heap_share(bool with_other_harts);

#endif
