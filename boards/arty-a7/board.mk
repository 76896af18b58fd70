# The Arty A7. docs/reference/boards.md explains the settings.

FAMILY := xilinx7
PART := xc7a35ticsg324-1L
PARTS := xc7a35ticsg324-1L xc7a100tcsg324-1
CLOCK_HZ := 35000000
BAUD := 230400
LINK := serial
BUTTON_ACTIVE := 0
USB_ID := 0403:6010
LOADER := openFPGALoader --board arty
