# Links one of Tessera's ciphers into a program of your own: make && tessera run firmware.elf
SOURCES := main.c
IMPLEMENTATIONS := aes/ise-masked
include $(shell tessera root)/bsp/firmware.mk
