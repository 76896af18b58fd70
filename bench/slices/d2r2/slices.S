#include "../operations.inc"

        operations shares=2, copies=2, complementary=1
