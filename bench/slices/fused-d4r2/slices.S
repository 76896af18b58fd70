#include "../operations.inc"

        fused_operations shares=4, copies=2, complementary=1
