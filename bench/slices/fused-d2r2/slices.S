#include "../operations.inc"

        fused_operations shares=2, copies=2, complementary=1
