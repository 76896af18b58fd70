// Decodes opcode 0x5b. The masked ALU has few operations; most instructions are one of them with
// a particular choice of banks, since a bank that is not read contributes a share of zero.
module mask_decoder
  import core_pkg::*;
  import mask_pkg::*;
#(
    parameter bit Field  = 1,
    parameter bit Second = 1
) (
    input  logic [31:7] fields_i,
    output decoded_t    decoded_o,
    output logic [ 4:0] distance_o,
    output logic        legal_o
);
  logic [4:0] rs1, rs2, rd;
  assign rs1 = fields_i[19:15];
  assign rs2 = fields_i[24:20];
  assign rd  = fields_i[11:7];

  reg_ref_t share0, share1;
  assign share0 = single({rs1[4:1], 1'b0});
  assign share1 = single({rs1[4:1], 1'b1});

  decoded_t d;
  logic known, rs1_free, rs2_is_pair, unmask;

  always_comb begin
    d = '0;
    d.rs1 = paired(rs1[4:1]);
    d.rd = paired(rd[4:1]);
    known = 1;
    rs1_free = 0;
    rs2_is_pair = 0;
    unmask = 0;

    // funct7, the rs2 field, the low bit of the rs1 field, funct3
    unique casez ({fields_i[31:20], rs1[0], fields_i[14:12]})
      16'b0000000_00000_0_000: begin  // b2a
        d.mask.bool_add = 1;
        d.mask.to_arith = 1;
      end
      16'b0000000_00000_1_000: begin  // a2b: (x0, 0) - (0, x1) on Boolean shares
        d.rs1 = share0;
        d.rs2 = share1;
        {d.mask.bool_add, d.mask.invert_x, d.mask.invert_result} = '1;
        rs1_free = 1;
      end
      16'b0000000_00010_?_000: begin  // b.mask: remask (x, 0) or (0, x)
        d.rs1 = single(rs1);
        d.mask.bool_xor = 1;
        rs1_free = 1;
      end
      16'b0000000_00100_?_000: begin  // a.mask: (r, r) + (x, 0) or (r, r) - (0, x)
        d.rs1 = '0;
        d.rs2 = single(rs1);
        {d.mask.arith, d.mask.arith_remask} = '1;
        d.mask.subtract = rs1[0];
        rs1_free = 1;
      end
      // SEC: the plain value of an unmask is a base result, so the base ALU computes it. The
      // masked ALU then has no gate that could join the shares of an operand.
      16'b0000000_00011_0_000, 16'b0000000_00101_0_000: begin
        d.rs1 = share0;
        d.rs2 = share1;
        d.rd = single(rd);
        d.op.alu = rs2[2] ? AluSub : AluXor;
        unmask = 1;
      end
      16'b0000000_00011_1_000: begin  // b.remask
        d.mask.bool_xor = 1;
        rs1_free = 1;
      end
      16'b0000000_00101_1_000: begin  // a.remask: (r, r) + x
        d.rs1 = '0;
        d.rs2 = paired(rs1[4:1]);
        {d.mask.arith, d.mask.arith_remask} = '1;
        rs1_free = 1;
      end
      16'b1000000_00000_?_010: {d.mask.bool_xor, d.mask.invert_x} = '1;  // b.not
      16'b1000000_?????_?_100: {d.mask.bool_xor, rs2_is_pair} = '1;
      16'b1000000_?????_?_11?: begin  // b.and, and b.ior as ~(~x & ~y)
        {d.mask.bool_and, rs2_is_pair} = '1;
        {d.mask.invert_x, d.mask.invert_y, d.mask.invert_result} = {3{!fields_i[12]}};
      end
      16'b1000000_?????_?_00?: begin  // b.add, and b.sub as ~(~x + y)
        {d.mask.bool_add, rs2_is_pair} = '1;
        {d.mask.invert_x, d.mask.invert_result} = {2{fields_i[12]}};
      end
      16'b1100000_?????_?_00?, 16'b1100000_?????_?_010: begin
        d.mask.shift = 1;
        d.mask.shift_kind = shift_e'(fields_i[13:12]);
      end
      16'b0100000_?????_?_00?: begin
        {d.mask.arith, rs2_is_pair} = '1;
        d.mask.subtract = fields_i[12];
      end
      16'b1110000_?????_?_000: {d.mask.field_mul, rs2_is_pair, known} = {3{Field}};
      16'b1110000_?????_?_010: {d.mask.affine, d.route.matrix, rs2_is_pair, known} = {4{Field}};
      16'b1111000_00000_?_010: {d.mask.affine, d.route.square_matrix, known} = {3{Field}};

      // Xmask2
      16'b0??????_?????_?_011: begin  // b.rorxor, b.xorror
        {d.mask.shift, rs2_is_pair, known} = {3{Second}};
        {d.mask.xor_before, d.mask.xor_after} = {2{Second}} & {fields_i[30], !fields_i[30]};
        d.mask.shift_kind = RotateRight;
      end
      16'b11100??_?????_?_011: begin  // f.sqrmul
        {d.mask.field_mul, rs2_is_pair} = {2{Second && Field}};
        d.mask.squarings = 3'(4'(Second && Field) << fields_i[26:25] >> 1);
        known = d.mask.squarings != 0;
      end
      16'b1000000_?????_?_101: {d.mask.bool_and, d.mask.invert_y, rs2_is_pair, known} = {4{Second}};
      16'b100001?_?????_?_101: begin  // b.add2, b.sub2
        {d.mask.bool_add, d.mask.halves, rs2_is_pair, known} = {4{Second}};
        {d.mask.invert_x, d.mask.invert_result} = {2{fields_i[25]}};
      end
      16'b100010?_?????_?_101: begin  // b.packe, b.packo
        d.mask.packs = 2'(Second) << fields_i[25];
        {rs2_is_pair, known} = {2{Second}};
      end
      16'b110000?_000??_?_101: begin  // b.unzip, b.zip
        known = Second && rs2[1] != rs2[0];
        d.mask.unzips = {4{known}} & (fields_i[25] ? {rs2[0], rs2[1], 2'b0} : {2'b0, rs2[1:0]});
      end
      default: known = 0;
    endcase

    if (rs2_is_pair) d.rs2 = paired(rs2[4:1]);
    d.route.x = !unmask;
    d.route.y = !unmask && !d.route.matrix;
    d.mask.detached = Second && d.mask.bool_add && !d.mask.to_arith;
    d.flow.late = d.mask.bool_and || d.mask.bool_add || d.mask.field_mul;
  end

  assign decoded_o = d;
  assign distance_o = Second && fields_i[13:12] == 3 ? fields_i[29:25] : rs2;
  assign legal_o = known && (rs1_free || !rs1[0]) && !(rs2_is_pair && rs2[0]) && (unmask || !rd[0]);
endmodule
