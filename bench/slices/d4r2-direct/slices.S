#include "../operations.inc"

        operations shares=4, copies=2, complementary=0
