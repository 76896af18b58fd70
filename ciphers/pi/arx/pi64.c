#define WIDTH 64
#include "functions.h"
