#include "../operations.inc"

        operations shares=4, copies=1, complementary=0
