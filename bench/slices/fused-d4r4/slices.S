#include "../operations.inc"

        fused_operations shares=4, copies=4, complementary=1
