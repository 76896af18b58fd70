// The instruction words of Xmask, from the table in docs/reference/instructions.md.
package xmask_pkg;
  typedef enum logic [4:0] {
    None, B2a, A2b, BMask, AMask, BUnmask, AUnmask, BRemask, ARemask, BNot, BAnd, BIor, BXor,
    BAdd, BSub, BSlli, BSrli, BRori, AAdd, ASub, FMul, FSqr, FAff
  } xmask_e;

  // The bits of each field that an operand may set: a pair is even.
  localparam logic [31:0] RdPair = 30 << 7, Rs1Pair = 30 << 15, Rs2Pair = 30 << 20;
  localparam logic [31:0] Unary = RdPair | Rs1Pair, Binary = Unary | Rs2Pair;
  localparam logic [31:0] Masking = Unary | 1 << 15, Unmasking = Unary | 1 << 7;
  localparam logic [31:0] Shifting = Binary | 1 << 20;

  function automatic xmask_e instruction(logic [31:0] word);
    instruction = None;
    if ((word & ~Unary) == 32'h0000005b) instruction = B2a;
    if ((word & ~Unary) == 32'h0000805b) instruction = A2b;
    if ((word & ~Masking) == 32'h0020005b) instruction = BMask;
    if ((word & ~Masking) == 32'h0040005b) instruction = AMask;
    if ((word & ~Unmasking) == 32'h0030005b) instruction = BUnmask;
    if ((word & ~Unmasking) == 32'h0050005b) instruction = AUnmask;
    if ((word & ~Unary) == 32'h0030805b) instruction = BRemask;
    if ((word & ~Unary) == 32'h0050805b) instruction = ARemask;
    if ((word & ~Unary) == 32'h8000205b) instruction = BNot;
    if ((word & ~Binary) == 32'h8000705b) instruction = BAnd;
    if ((word & ~Binary) == 32'h8000605b) instruction = BIor;
    if ((word & ~Binary) == 32'h8000405b) instruction = BXor;
    if ((word & ~Binary) == 32'h8000005b) instruction = BAdd;
    if ((word & ~Binary) == 32'h8000105b) instruction = BSub;
    if ((word & ~Shifting) == 32'hc000005b) instruction = BSlli;
    if ((word & ~Shifting) == 32'hc000105b) instruction = BSrli;
    if ((word & ~Shifting) == 32'hc000205b) instruction = BRori;
    if ((word & ~Binary) == 32'h4000005b) instruction = AAdd;
    if ((word & ~Binary) == 32'h4000105b) instruction = ASub;
    if ((word & ~Binary) == 32'he000005b) instruction = FMul;
    if ((word & ~Unary) == 32'hf000205b) instruction = FSqr;
    if ((word & ~Binary) == 32'he000205b) instruction = FAff;
  endfunction

  function automatic logic is_late(xmask_e kind);
    return kind inside {BAnd, BIor, BAdd, BSub, A2b, B2a, FMul};
  endfunction

  // How many cycles an instruction stays in the execute stage
  function automatic logic [2:0] cycles(xmask_e kind);
    return kind == B2a ? 7 : kind inside {BAdd, BSub, A2b} ? 6 : 1;
  endfunction
endpackage
