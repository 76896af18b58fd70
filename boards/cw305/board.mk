# The CW305. docs/reference/boards.md explains the settings.

FAMILY := xilinx7
PART := xc7a100tftg256-2
PARTS := xc7a100tftg256-2 xc7a35tftg256-2
CLOCK_HZ := 7372800
BAUD := 230400
LINK := chipwhisperer
BUTTON_ACTIVE := 0
LOADER := cw305
