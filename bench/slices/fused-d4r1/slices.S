#include "../operations.inc"

        fused_operations shares=4, copies=1, complementary=0
