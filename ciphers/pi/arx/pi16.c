#define WIDTH 16
#include "functions.h"
