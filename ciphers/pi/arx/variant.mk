SHARES := 1
CONFIG := arx
