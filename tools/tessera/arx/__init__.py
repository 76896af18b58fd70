"""The assembler of the ARX element. docs/arx-programs.md describes the language."""
