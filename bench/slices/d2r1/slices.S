#include "../operations.inc"

        operations shares=2, copies=1, complementary=0
