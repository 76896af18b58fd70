// The operation of a word in opcode 0x0b, for a unit of W = 32 or 64 bits.
module skiva_decoder
  import skiva_pkg::*;
#(
    parameter int W = 32
) (
    input  logic      [11:0] funct12_i,
    input  logic      [ 2:0] funct3_i,
    output skiva_op_t        op_o,
    output logic             reads_rs2_o,
    output logic             legal_o
);
  // The flags in the immediate of ftchk
  localparam logic [11:0] InvertInput = W == 64 ? 16 : 1, InvertResult = W == 64 ? 1 : 8;

  logic [11:0] imm, copies;
  logic [6:0] funct7;
  logic known;

  assign imm = funct12_i;
  assign funct7 = funct12_i[11:5];
  assign copies = imm & ~(InvertInput | InvertResult);

  always_comb begin
    op_o  = '0;
    known = 0;
    unique case (funct3_i)
      0: begin
        op_o.rotate = 1;
        op_o.size = imm[3:1];
        known = imm inside {2, 4, 8};
      end
      1, 2: begin
        op_o.replicate = 1;
        op_o.size = {imm[3], imm[3:2] == 1, imm[3:1] == 1};
        op_o.field = {imm[2] && imm[3], imm[1] && imm[3:2] != 0, funct3_i[1]};
        op_o.invert_result = imm[0];
        known = imm inside {[2 : 15]};
      end
      3: begin
        op_o.check = 1;
        op_o.size = copies[3:1];
        op_o.invert_input = |(imm & InvertInput);
        op_o.invert_result = |(imm & InvertResult);
        known = copies inside {2, 4, 8};
      end
      4: begin
        op_o.conjoin = funct7[1:0] == 0;
        op_o.differ = funct7[1:0] != 0;
        op_o.size = {funct7[5:4], funct7[5:4] == 0};
        op_o.invert_result = funct7[1];
        known = funct7[6:4] <= 2 && funct7[3:0] <= 2;
      end
      5: begin
        op_o.interleave = 2'(!funct7[0]) << funct7[4];
        op_o.deinterleave = 2'(funct7[0]) << funct7[4];
        known = funct7[6:4] <= 1 && funct7[3:0] <= 1;
      end
      default: ;
    endcase
  end

  assign reads_rs2_o = funct3_i[2];
  assign legal_o = known && (W == 64 || !op_o.size[3]);
endmodule
