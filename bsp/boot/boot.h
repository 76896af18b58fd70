// What the boot ROM shares with rtl/system/boot.sv and with tools/tessera/serial/loader.py.
// docs/hardware/boot.md describes the protocol.
#ifndef TESSERA_BOOT_H
#define TESSERA_BOOT_H

#define BOOT_ROM_BYTES 2048
#define BOOT_REGISTERS 0x11000
#define BOOT_STORE 0x12000  // the header of the valid image, then a copy of its data
#define BOOT_STORE_BYTES 4096

// Offsets of the registers
#define BOOT_CAUSE 0x00      // of the last reset
#define BOOT_DETAIL 0x04     // the exit status, or the tag that followed the attention sequence
#define BOOT_STATE 0x08      // the STATE_ bits, which only power-on clears
#define BOOT_ENTROPY 0x0c    // 0: no verdict yet; 1: good; more: failed
#define BOOT_CLOCK_HZ 0x10   // of the SoC
#define BOOT_RAM_BYTES 0x14  // the largest image
#define BOOT_BIT_CLOCKS 0x18
#define BOOT_CRC 0x1c       // the CRC-32 of the bytes since the last write to this register
#define BOOT_CRC_BYTE 0x20  // takes the next of those bytes
#define BOOT_FRAMED 0x24    // a write frames the UART until the next reset

#define CAUSE_POWER_ON 0
#define CAUSE_BUTTON 1
#define CAUSE_DEBUGGER 2
#define CAUSE_ATTENTION 3
#define CAUSE_EXIT 4

#define STATE_VALID 0x1      // the store describes an image
#define STATE_QUIET 0x2      // which starts again without a record
#define STATE_WAS_RESET 0x4  // since the last load, other than by the host or an exit
#define STATE_WIPES 0x8      // in every record, to tell this ROM from that of release 0.1.0

#define LOAD_REQUEST 0x4c
#define LOAD_FRAMED 0x8       // beside STATE_QUIET in a request's header
#define ATTENTION_FIRST 0xa7  // a filler follows this byte in a request

#define RECORD_MAGIC 0xfe07b0f5
#define RECORD_HELLO 0
#define RECORD_STARTED 1
#define RECORD_REFUSED 2
#define RECORD_EXITED 3
#define RECORD_RESET 4
#define RECORD_RESTARTED 5

#define REFUSED_NO_REQUEST 0
#define REFUSED_HEADER 1
#define REFUSED_SIZE 2
#define REFUSED_CUT_OFF 3
#define REFUSED_CHECKSUM 4

#endif
