// Every form of Xskiva but suband, for any word, any operands and any bit of the result.
module xskiva
  import skiva_pkg::*;
#(
    parameter int W = 32
) (
    input logic [         31:0] word_i,
    input logic [        W-1:0] a_i,
    input logic [        W-1:0] b_i,
    input logic [$clog2(W)-1:0] position_i
);
  localparam int H = W / 2, MostCopies = W / 8;

  skiva_op_t op;
  logic legal, reads_rs2;
  logic [W-1:0] result;

  skiva_decoder #(
      .W(W)
  ) u_decoder (
      .funct12_i  (word_i[31:20]),
      .funct3_i   (word_i[14:12]),
      .op_o       (op),
      .reads_rs2_o(reads_rs2),
      .legal_o    (legal)
  );

  skiva_alu #(
      .W(W)
  ) u_alu (
      .op_i    (op),
      .a_i,
      .b_i     (reads_rs2 ? b_i : '0),
      .result_o(result)
  );

  // The specification of bit i, as in docs/reference/instructions.md
  int i, imm, funct7, funct3;
  logic specified, wanted, a, b;

  assign i = int'(position_i);
  assign {imm, funct7, funct3} = {32'(word_i[31:20]), 32'(word_i[31:25]), 32'(word_i[14:12])};
  assign {a, b} = {a_i[i], b_i[i]};

  // Bit i of M(n)
  function automatic logic odd(int n);
    return (i & n) != 0;
  endfunction

  function automatic logic differs(int copies, logic complementary);
    int n = W / copies;
    differs = 0;
    for (int c = 1; c < copies; c++) begin
      differs |= a_i[i&(n-1)] ^ a_i[c*n+(i&(n-1))] ^ (complementary && c[0]);
    end
  endfunction

  always_comb begin
    {specified, wanted} = '0;
    for (int r = 2; r <= MostCopies; r *= 2) begin
      if (funct3 == 0 && imm == r) {specified, wanted} = {1'b1, a_i[(i&-r)+((i-1)&(r-1))]};
      if (funct3 inside {1, 2} && r <= imm && imm < 2 * r) begin
        specified = 1;
        wanted = a_i[(((imm-r)&~1)+funct3-1)*(W/r)+(i&(W/r-1))] ^ (imm[0] && odd(W / r));
      end
      for (int flags = 0; flags < 4; flags++) begin
        if (funct3 == 3 && imm == r + (flags[0] ? (W == 32 ? 1 : 16) : 0)
            + (flags[1] ? (W == 32 ? 8 : 1) : 0)) begin
          {specified, wanted} = {1'b1, differs(r, flags[0]) ^ (flags[1] && odd(W / r))};
        end
      end
    end
    for (int k = 0; 8 << k < W; k++) begin
      if (funct3 == 4) begin
        if (funct7 == 16 * k) {specified, wanted} = {1'b1, odd(8 << k) ? a | b : a & b};
        if (funct7 == 16 * k + 1) {specified, wanted} = {1'b1, a ^ b ^ odd(8 << k)};
        if (funct7 == 16 * k + 2) {specified, wanted} = {1'b1, !(a ^ b ^ odd(8 << k))};
      end
    end
    for (int h = 0; h < 2; h++) begin
      if (funct3 == 5 && funct7 == 16 * h) begin
        {specified, wanted} = {1'b1, i[0] ? a_i[(i>>1)+h*H] : b_i[(i>>1)+h*H]};
      end
      if (funct3 == 5 && funct7 == 16 * h + 1) begin
        {specified, wanted} = {1'b1, i >= H ? a_i[2*(i-H)+h] : b_i[2*i+h]};
      end
    end
  end

  always_comb begin
    legality : assert (legal == specified);
    if (specified) result_bit : assert (result[i] == wanted);
  end

  // The core's decoder passes the operation on, with the registers that the word names.
  if (W == 32) begin : g_core
    import core_pkg::*;
    decoded_t d;

    lone_decoder u_core_decoder (
        .word_i,
        .decoded_o  (d),
        .immediate_o()
    );

    always_comb begin
      if (word_i[6:0] == 7'h0b && funct3 != 6) begin
        trap : assert (d.flow.trap == !specified);
        if (specified) begin
          operation : assert (d.op.skiva == op && !d.flow.late && !d.route.x);
          first_source : assert (d.rs1 == single(word_i[19:15]));
          second_source : assert (d.rs2 == (reads_rs2 ? single(word_i[24:20]) : '0));
          destination : assert (d.rd == single(word_i[11:7]));
        end
      end
    end
  end
endmodule
