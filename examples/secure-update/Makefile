# A device that takes firmware updates. Copy this folder anywhere, and then:
#
#   make                                          keys, and the device's program
#   python3 update.py pack firmware.bin image.bin
#   tessera run device.elf --input image.bin
PYTHON ?= python3
IMAGE := device.elf
SOURCES := main.c keys.c
IMPLEMENTATIONS := aes/ise2-masked
include $(shell tessera root)/bsp/firmware.mk

keys.c:
	$(PYTHON) update.py keys
