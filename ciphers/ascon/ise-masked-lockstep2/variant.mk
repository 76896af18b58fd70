CONFIG := dual
