SHARES := 2
CONFIG := fused
