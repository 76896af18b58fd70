/* Register numbers by name, for macros that encode or check their operands.
 * They have a file of their own, since the assembler cannot skip over their .ifdef. */
.ifndef .Lnumber_zero
.include "register_numbers.inc"
.endif
