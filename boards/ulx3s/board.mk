# The ULX3S. docs/reference/boards.md explains the settings.

FAMILY := ecp5
PART := LFE5U-85F-6BG381C
PARTS := LFE5U-85F-6BG381C
CLOCK_HZ := 35000000
BAUD := 230400
LINK := serial
BUTTON_ACTIVE := 0
USB_ID := 0403:6015
LOADER := openFPGALoader --board ulx3s
NEXTPNR_PART := --85k --package CABGA381 --speed 6
