#define WIDTH 32
#include "functions.h"
