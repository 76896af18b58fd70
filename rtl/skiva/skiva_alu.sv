// The Xskiva instructions on slice words of W = 32 or 64 bits, in one cycle.
//
// SEC: neighbouring bits of a slice word are the shares of one value. Each operation therefore has
// its own gated operands and is zero while idle, and none is built from a part of another. Only
// subrot and the transpositions move a bit to the place of another share.
module skiva_alu
  import skiva_pkg::*;
#(
    parameter int W = 32
) (
    input  skiva_op_t         op_i,
    input  logic      [W-1:0] a_i,
    input  logic      [W-1:0] b_i,
    output logic      [W-1:0] result_o
);
  typedef logic [W-1:0] slice_t;
  typedef logic [W/2-1:0] half_t;

  localparam int Levels = $clog2(W);
  localparam int Sizes = Levels - 3;

  // Odd[k] has ones in the odd-numbered fields of 2^k bits.
  function automatic logic [Levels-1:0][W-1:0] odd_fields();
    for (int k = 0; k < Levels; k++) for (int i = 0; i < W; i++) odd_fields[k][i] = i[k];
  endfunction
  localparam logic [Levels-1:0][W-1:0] Odd = odd_fields();

  // Bit i goes to bit 2i, and back. Both are only wires, written so that they simulate quickly.
  function automatic slice_t spread(half_t half);
    spread = W'(half);
    for (int k = Levels - 2; k >= 0; k--) spread = (spread | spread << (1 << k)) & ~Odd[k];
  endfunction

  function automatic half_t gather(slice_t word);
    word &= ~Odd[0];
    for (int k = 1; k < Levels; k++) word = (word | word >> (1 << (k - 1))) & ~Odd[k];
    return word[W/2-1:0];
  endfunction

  function automatic slice_t rotate_groups(slice_t word, int k);
    slice_t lowest = '1;  // the lowest bit of each group of 2^k
    for (int j = 0; j < Sizes; j++) if (j < k) lowest &= ~Odd[j];
    return word << 1 & ~lowest | word >> ((1 << k) - 1) & lowest;
  endfunction

  slice_t rotate_a, rotated;

  operand_gate #(W) u_rotate_gate (
      .enable_i(op_i.rotate),
      .value_i (a_i),
      .value_o (rotate_a)
  );
  always_comb begin
    rotated = '0;
    if (op_i.rotate) begin
      for (int k = 1; k <= Sizes; k++) if (op_i.size[k]) rotated |= rotate_groups(rotate_a, k);
    end
  end

  // Fills a word with the 2^k copies of its lowest field.
  function automatic slice_t repeated(slice_t word, int k, logic invert);
    repeated = word & ({W{1'b1}} >> (W - (W >> k)));
    for (int j = Sizes; j >= 1; j--) if (j <= k) repeated |= repeated << (W >> j);
    if (invert) repeated ^= Odd[Levels-k];
  endfunction

  slice_t replicate_a, replicated;

  operand_gate #(W) u_replicate_gate (
      .enable_i(op_i.replicate),
      .value_i (a_i),
      .value_o (replicate_a)
  );
  always_comb begin
    replicated = '0;
    if (op_i.replicate) begin
      for (int k = 1; k <= Sizes; k++) begin
        if (op_i.size[k]) begin
          replicated |= repeated(
              replicate_a >> (W >> k) * (int'(op_i.field) % (1 << k)), k, op_i.invert_result);
        end
      end
    end
  end

  // The lowest field shows where any of the 2^k copies differs from the first.
  function automatic slice_t differences(slice_t word, int k, logic inverted);
    differences = word ^ repeated(word, k, inverted);
    for (int j = 1; j <= Sizes; j++) if (j <= k) differences |= differences >> (W >> j);
  endfunction

  slice_t check_a, checked;

  operand_gate #(W) u_check_gate (
      .enable_i(op_i.check),
      .value_i (a_i),
      .value_o (check_a)
  );
  always_comb begin
    checked = '0;
    if (op_i.check) begin
      for (int k = 1; k <= Sizes; k++) begin
        if (op_i.size[k]) begin
          checked |= repeated(differences(check_a, k, op_i.invert_input), k, op_i.invert_result);
        end
      end
    end
  end

  slice_t complemented, and_a, and_b, xor_a, xor_b, logic_result;

  always_comb begin
    complemented = '0;
    if (op_i.conjoin || op_i.differ) begin
      for (int k = 1; k <= Sizes; k++) if (op_i.size[k]) complemented |= Odd[k+2];
    end
  end

  operand_gate #(2 * W) u_and_gate (
      .enable_i(op_i.conjoin),
      .value_i ({a_i, b_i}),
      .value_o ({and_a, and_b})
  );
  operand_gate #(2 * W) u_xor_gate (
      .enable_i(op_i.differ),
      .value_i ({a_i, b_i}),
      .value_o ({xor_a, xor_b})
  );
  assign logic_result = and_a & and_b | (and_a | and_b) & complemented
      | xor_a ^ xor_b ^ {W{op_i.differ}} & (complemented ^ {W{op_i.invert_result}});

  slice_t transposed;

  // SEC: the two forms of invtr2 read neighbouring bits, so each is gated before they are joined.
  word_select #(4, W) u_transposition (
      .select_i({op_i.deinterleave, op_i.interleave}),
      .words_i({
        {gather(a_i >> 1), gather(b_i >> 1)},
        {gather(a_i), gather(b_i)},
        spread(a_i[W/2+:W/2]) << 1 | spread(b_i[W/2+:W/2]),
        spread(a_i[0+:W/2]) << 1 | spread(b_i[0+:W/2])
      }),
      .word_o(transposed)
  );

  assign result_o = rotated | replicated | checked | logic_result | transposed;

  `SEC_ASSERT_COMB(idle_rotation_sees_zero, !op_i.rotate -> (rotate_a | rotated) == 0)
  `SEC_ASSERT_COMB(idle_replication_sees_zero, !op_i.replicate -> (replicate_a | replicated) == 0)
  `SEC_ASSERT_COMB(idle_check_sees_zero, !op_i.check -> (check_a | checked) == 0)
  `SEC_ASSERT_COMB(idle_slice_and_sees_zero, !op_i.conjoin -> (and_a | and_b) == 0)
  `SEC_ASSERT_COMB(idle_slice_xor_sees_zero, !op_i.differ -> (xor_a | xor_b) == 0)
  `SEC_ASSERT_COMB(idle_transposition_is_zero,
                   {op_i.interleave, op_i.deinterleave} == 0 -> transposed == 0)
endmodule
