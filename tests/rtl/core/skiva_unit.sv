// The Xskiva decoder and unit for 64-bit words, which no core here has.
module skiva_unit (
    input  logic [11:0] funct12_i,
    input  logic [ 2:0] funct3_i,
    input  logic [63:0] a_i,
    input  logic [63:0] b_i,
    output logic        legal_o,
    output logic [63:0] result_o
);
  skiva_pkg::skiva_op_t op;
  logic reads_rs2;

  skiva_decoder #(
      .W(64)
  ) u_decoder (
      .funct12_i,
      .funct3_i,
      .op_o       (op),
      .reads_rs2_o(reads_rs2),
      .legal_o
  );

  skiva_alu #(
      .W(64)
  ) u_alu (
      .op_i(op),
      .a_i,
      .b_i (reads_rs2 ? b_i : '0),
      .result_o
  );
endmodule
