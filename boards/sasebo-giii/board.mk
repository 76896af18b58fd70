# The SASEBO-GIII. docs/reference/boards.md explains the settings.

FAMILY := xilinx7
PART := xc7k160tfbg676-1
PARTS := xc7k160tfbg676-1
CLOCK_HZ := 35000000
BAUD := 230400
LINK := serial
BUTTON_ACTIVE := 1
