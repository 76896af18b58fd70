// Every Xmask instruction gives its result. `Part` picks the assertions, to keep each query small.
module xmask
  import mask_pkg::*;
  import xmask_pkg::*;
#(
    parameter int Part   = 0,
    parameter bit Second = 1
) (
    input logic          clk_i,
    input logic   [31:0] word_i,
    input share_t [ 1:0] x_i,
    input share_t [ 1:0] y_i,
    input share_t [ 3:0] random_i,
    input logic          stall_i
);
  xmask_e kind, late_kind;
  logic begins;
  logic [31:0] word;
  logic [2:0] cycle, step;
  share_t [1:0] xs, ys, zs, late_zs;
  share_t x, y, z, late_z, plain;

  xmask_stream #(Second) u_stream (
      .clk_i,
      .word_i,
      .x_i,
      .y_i,
      .random_i,
      .stall_i,
      .kind_o     (kind),
      .word_o     (word),
      .cycle_o    (cycle),
      .x_o        (xs),
      .y_o        (ys),
      .z_o        (zs),
      .plain_o    (plain),
      .step_o     (step),
      .begins_o   (begins),
      .late_kind_o(late_kind),
      .late_z_o   (late_zs)
  );

  // The values of Boolean sharings
  assign x = xs[0] ^ xs[1];
  assign y = ys[0] ^ ys[1];
  assign z = zs[0] ^ zs[1];
  assign late_z = late_zs[0] ^ late_zs[1];

  if (Part == 0) begin : g_linear
    share_t rs1, r;
    logic [4:0] distance;

    assign rs1 = xs[word[15]];
    assign r = random_i[LastWord];
    assign distance = word[24:20];

    // lemmas.sv takes the claims about shares to their values.
    always_comb begin
      if (kind == BMask) b_mask : assert (z == rs1);
      if (kind == BUnmask) b_unmask : assert (plain == x);
      if (kind == BRemask) b_remask : assert (z == x);
      if (kind == BNot) b_not : assert (z == ~x);
      if (kind == BXor) b_xor : assert (z == (x ^ y));
      if (kind == BSlli) b_slli : assert (z == x << distance);
      if (kind == BSrli) b_srli : assert (z == x >> distance);
      if (kind == BRori) b_rori : assert (z == 32'({x, x} >> distance));
      if (kind == BRorxor) b_rorxor : assert (zs == (rotated(xs, word[29:25]) ^ ys ^ {r, r}));
      if (kind == BXorror) b_xorror : assert (zs == (rotated(xs ^ ys, word[29:25]) ^ {r, r}));
      if (kind == BPacke) b_packe : assert (z == {y[23:16], y[7:0], x[23:16], x[7:0]});
      if (kind == BPacko) b_packo : assert (z == {y[31:24], y[15:8], x[31:24], x[15:8]});
      if (kind == BUnzip) b_unzip : assert (z == unzip(word[21] ? unzip(x) : x));
      if (kind == BZip) b_zip : assert (z == zip(word[21] ? zip(x) : x));
      if (kind == AMask) a_mask : assert (zs == (word[15] ? {r - rs1, r} : {r, r + rs1}));
      if (kind == AUnmask) a_unmask : assert (plain == xs[0] - xs[1]);
      if (kind == ARemask) a_remask : assert (zs == {xs[1] + r, xs[0] + r});
      if (kind == AAdd) a_add : assert (zs == {xs[1] + ys[1], xs[0] + ys[0]});
      if (kind == ASub) a_sub : assert (zs == {xs[1] - ys[1], xs[0] - ys[0]});
    end
  end

  // An adder without masks runs beside the real one. lemmas.sv proves that its steps add.
  if (Part == 1) begin : g_adder
    import carry_pkg::*;
    share_t left, right, offset_q, half_sum_q, and_q, sum;
    carries_t carries, carries_q;
    logic conjoins;

    assign conjoins = kind inside {BAnd, BIor, BAndn};
    assign left = kind == A2b ? ~xs[0] : kind inside {BSub, BSub2, BIor} ? ~x : x;
    assign right = kind == A2b ? xs[1] : kind inside {BIor, BAndn} ? ~y : kind == B2a ? offset_q : y;
    assign carries = !begins ? carries_q : before_step(left, right, step == 1 ? 1 : 2);
    assign sum = half_sum_q ^ carries_q.g;

    always_ff @(posedge clk_i) begin
      if (kind == B2a && cycle == 0) offset_q <= random_i[2];
      if (begins) half_sum_q <= left ^ right;
      and_q <= kind == BIor ? x | y : kind == BAndn ? x & ~y : x & y;
      for (int i = 1; i <= 5; i++) if (step == 3'(i)) carries_q <= next_step(carries, i);
    end

    // The words of the gadget, unmasked
    typedef struct packed {
      share_t g, p, lower_g, lower_p, moved_g, blinded, partial_sum, half_sum, sum;
    } words_t;
    words_t shares[2], open;

    for (genvar d = 0; d < 2; d++) begin : g_domain
      share_t half_sum;

      if (Second) begin : g_detached
        assign half_sum = u_stream.u_alu.u_adder.g_domain[d].u_carry.g_detached.half_sum_q;
      end else begin : g_held
        assign half_sum = u_stream.u_alu.u_adder.g_domain[d].u_carry.half_sum;
      end

      assign shares[d] = {
        u_stream.u_alu.u_adder.g_domain[d].u_carry.g,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.p,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.lower_g,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.lower_p,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.moved_g,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.blinded,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.partial_sum,
        half_sum,
        u_stream.u_alu.u_adder.g_domain[d].u_carry.sum_o
      };
    end

    assign open = shares[0] ^ shares[1];

    // Each claim may use those before it, which keeps the solver's XORs short.
    share_t g_q, p_q;
    logic going_q = 0, gadget, invariant, operands;

    always_ff @(posedge clk_i) begin
      going_q <= conjoins || step != 0;
      g_q <= ((open.lower_g ^ open.moved_g) & open.blinded) ^ open.moved_g;
      p_q <= step inside {[1 : 4]} ? open.lower_p & open.blinded : open.partial_sum;
    end

    always_comb begin
      gadget = !going_q || {open.g, open.p} == {g_q, p_q};
      {invariant, operands} = '1;
      if (conjoins) operands = {open.lower_g, open.blinded, open.moved_g} == {left, right, 32'b0};
      for (int i = 1; i <= 5; i++) begin
        if (step == 3'(i)) begin
          invariant = begins || (open.half_sum == half_sum_q
              && open.g == rotated_left(carries_q.g, (i + 30) % 32)
              && open.p == rotated_left(carries_q.p, (i + 30) % 32));
          operands = open.moved_g == rotated_left(carries.g, i - 1)
              && open.blinded == rotated_left(carries.p, i - 1)
              && open.lower_g == rotated_left(carries.g << (1 << i - 1), i - 1)
              && (i == 5 ? open.partial_sum == half_sum_q
              : open.lower_p == rotated_left(carries.p << (1 << i - 1), i - 1));
        end
      end
      if (step == 6 || is_sum(late_kind)) invariant &= open.sum == sum;
    end

    logic offset_kept, negated;
    assign offset_kept = kind != B2a || cycle == 0 || u_stream.u_alu.u_adder.offset_q == offset_q;
    assign negated = late_kind inside {BSub, BSub2, A2b};

    always_comb begin
      offset : assert (offset_kept);
      masks_cancel : assert (gadget);
      if (gadget) carrying : assert (invariant);
      if (invariant && offset_kept) factors : assert (operands);
      if (gadget && late_kind inside {BAnd, BIor, BAndn}) b_and : assert (late_z == and_q);
      if (invariant && is_sum(late_kind)) b_add : assert (late_z == (negated ? ~sum : sum));
      if (late_kind == B2a) b2a : assert (late_zs == {offset_q, sum});
    end
  end

  // Which bytes meet in which multiplier or matrix. lemmas.sv proves what these then compute.
  if (Part == 2) begin : g_field
    share_t [1:0] power, factor, blinded, inner, outer, vector, mapped, factor_q, blinded_q, inner_q;

    for (genvar d = 0; d < 2; d++) begin : g_domain
      assign factor[d] = u_stream.u_alu.g_field.g_domain[d].u_mul.u_inner.a_i;
      assign blinded[d] = u_stream.u_alu.g_field.g_domain[d].u_mul.u_inner.b_i;
      assign inner[d] = u_stream.u_alu.g_field.g_domain[d].u_mul.u_inner.product_o;
      assign outer[d] = u_stream.u_alu.g_field.g_domain[d].u_mul.u_outer.product_o;
      assign vector[d] = u_stream.u_alu.g_domain[d].u_linear.g_field.u_map.vector_i;
      assign mapped[d] = u_stream.u_alu.g_domain[d].u_linear.g_field.u_map.result_o;

      always_comb begin
        power[d] = xs[d];
        for (int n = 1; n <= 3; n++) begin
          for (int i = 0; i < 32; i += 8) begin
            if (kind == FSqrmul && 2'(n) <= word[26:25]) begin
              power[d][i+:8] = field_pkg::image(SquareMatrix, power[d][i+:8]);
            end
          end
        end
        if (late_kind inside {FMul, FSqrmul}) begin
          outer_factors :
          assert (u_stream.u_alu.g_field.g_domain[d].u_mul.u_outer.a_i == factor_q[d]
              && u_stream.u_alu.g_field.g_domain[d].u_mul.u_outer.b_i == blinded_q[1-d]);
        end
      end

      for (genvar i = 0; i < 8; i++) begin : g_column
        share_t column;
        assign column = u_stream.u_alu.g_domain[d].u_linear.g_field.u_map.columns_i[i];

        always_comb begin
          if (kind == FAff) matrix : assert (column == {4{ys[i/4][8*(i%4)+:8]}});
          if (kind == FSqr) squares : assert (column == {4{SquareMatrix[8*i+:8]}});
        end
      end
    end

    always_ff @(posedge clk_i) {factor_q, blinded_q, inner_q} <= {factor, blinded, inner};

    always_comb begin
      if (kind inside {FMul, FSqrmul}) begin
        inner_factors : assert (factor == power && (blinded[0] ^ blinded[1]) == y);
      end
      if (late_kind inside {FMul, FSqrmul}) begin
        f_mul : assert (late_z == (inner_q[0] ^ inner_q[1] ^ outer[0] ^ outer[1]));
      end
      if (kind inside {FAff, FSqr}) f_aff : assert (vector == xs && z == (mapped[0] ^ mapped[1]));
    end
  end
endmodule
