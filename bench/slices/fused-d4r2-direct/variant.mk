SHARES := 4
CONFIG := fused
