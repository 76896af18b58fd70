#include "../operations.inc"

        fused_operations shares=2, copies=1, complementary=0
