// The instruction words of Xmask, from the table in docs/reference/instructions.md.
package xmask_pkg;
  typedef enum logic [5:0] {
    None, B2a, A2b, BMask, AMask, BUnmask, AUnmask, BRemask, ARemask, BNot, BAnd, BIor, BXor,
    BAdd, BSub, BSlli, BSrli, BRori, AAdd, ASub, FMul, FSqr, FAff,
    BRorxor, BXorror, FSqrmul, BAndn, BAdd2, BSub2, BPacke, BPacko, BUnzip, BZip
  } xmask_e;

  // The bits of each field that an operand may set: a pair is even.
  localparam logic [31:0] RdPair = 30 << 7, Rs1Pair = 30 << 15, Rs2Pair = 30 << 20;
  localparam logic [31:0] Unary = RdPair | Rs1Pair, Binary = Unary | Rs2Pair;
  localparam logic [31:0] Masking = Unary | 1 << 15, Unmasking = Unary | 1 << 7;
  localparam logic [31:0] Shifting = Binary | 1 << 20, Rotating = Binary | 31 << 25;
  localparam logic [31:0] Squaring = Binary | 3 << 25, Zipping = Unary | 3 << 20;

  function automatic xmask_e instruction(logic [31:0] word, bit second);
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
    if (!second) return instruction;
    if ((word & ~Rotating) == 32'h0000305b) instruction = BRorxor;
    if ((word & ~Rotating) == 32'h4000305b) instruction = BXorror;
    if ((word & ~Squaring) == 32'he000305b && word[26:25] != 0) instruction = FSqrmul;
    if ((word & ~Binary) == 32'h8000505b) instruction = BAndn;
    if ((word & ~Binary) == 32'h8400505b) instruction = BAdd2;
    if ((word & ~Binary) == 32'h8600505b) instruction = BSub2;
    if ((word & ~Binary) == 32'h8800505b) instruction = BPacke;
    if ((word & ~Binary) == 32'h8a00505b) instruction = BPacko;
    if ((word & ~Zipping) == 32'hc000505b && ^word[21:20]) instruction = BUnzip;
    if ((word & ~Zipping) == 32'hc200505b && ^word[21:20]) instruction = BZip;
  endfunction

  function automatic logic is_sum(xmask_e kind);
    return kind inside {BAdd, BSub, A2b, BAdd2, BSub2};
  endfunction

  function automatic logic is_late(xmask_e kind);
    return is_sum(kind) || kind inside {BAnd, BIor, BAndn, B2a, FMul, FSqrmul};
  endfunction

  // How many cycles an instruction stays in the execute stage
  function automatic logic [2:0] cycles(xmask_e kind, bit second);
    return kind == B2a ? 7 : is_sum(kind) && !second ? 5 : 1;
  endfunction

  function automatic logic [1:0][31:0] rotated(logic [1:0][31:0] shares, logic [4:0] distance);
    for (int d = 0; d < 2; d++) rotated[d] = 32'({shares[d], shares[d]} >> distance);
  endfunction

  // Those of Zbkb
  function automatic logic [31:0] zip(logic [31:0] word);
    for (int i = 0; i < 16; i++) zip[2*i+:2] = {word[i+16], word[i]};
  endfunction

  function automatic logic [31:0] unzip(logic [31:0] word);
    for (int i = 0; i < 16; i++) {unzip[i+16], unzip[i]} = word[2*i+:2];
  endfunction
endpackage
