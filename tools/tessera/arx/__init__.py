"""The assembler of the ARX element. docs/hardware/arx.md describes the language."""
