# The CW312T-A35. docs/reference/boards.md explains the settings.

FAMILY := xilinx7
PART := xc7a35tcsg324-1
PARTS := xc7a35tcsg324-1
CLOCK_HZ := 7372800
BAUD := 230400
LINK := chipwhisperer
BUTTON_ACTIVE := 0
LOADER := cw312
