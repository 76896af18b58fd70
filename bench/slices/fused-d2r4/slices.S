#include "../operations.inc"

        fused_operations shares=2, copies=4, complementary=1
