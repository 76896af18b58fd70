// Turns an instruction word into a control word and an immediate.
//
// SEC: this runs in the fetch stage, so the controls that steer shares in the decode stage come
// straight from flip-flops and cannot glitch while the word is being decoded.
module decoder
  import config_pkg::*;
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter config_t Config = DefaultConfig
) (
    input  word_t    instruction_i,
    input  logic     fault_i,
    input  logic     predicted_i,
    input  logic     debug_mode_i,
    input  group_t   group_i,
    output decoded_t decoded_o,
    output word_t    immediate_o
);
  word_t word;
  logic [2:0] funct3;
  reg_ref_t rs1, rs2, rd;
  word_t imm_i, imm_s, imm_b, imm_u, imm_j;

  assign word = instruction_i;
  assign funct3 = word[14:12];
  assign rs1 = single(word[19:15]);
  assign rs2 = single(word[24:20]);
  assign rd = single(word[11:7]);
  assign imm_i = {{20{word[31]}}, word[31:20]};
  assign imm_s = {{20{word[31]}}, word[31:25], word[11:7]};
  assign imm_b = {{20{word[31]}}, word[7], word[30:25], word[11:8], 1'b0};
  assign imm_u = {word[31:12], 12'b0};
  assign imm_j = {{12{word[31]}}, word[19:12], word[20], word[30:21], 1'b0};

  alu_op_e alu_op;
  alu_decoder u_alu (
      .immediate_i(!word[5]),
      .funct12_i  (word[31:20]),
      .funct3_i   (funct3),
      .op_o       (alu_op)
  );

  decoded_t masked;
  logic [4:0] distance;
  logic masked_legal;
  mask_decoder #(
      .Field (Config.XmaskField),
      .Second(Config.Xmask2)
  ) u_mask (
      .fields_i  (word[31:7]),
      .decoded_o (masked),
      .distance_o(distance),
      .legal_o   (masked_legal)
  );

  skiva_pkg::skiva_op_t skiva_op;
  logic skiva_reads_rs2, skiva_legal;
  skiva_decoder u_skiva (
      .funct12_i  (word[31:20]),
      .funct3_i   (funct3),
      .op_o       (skiva_op),
      .reads_rs2_o(skiva_reads_rs2),
      .legal_o    (skiva_legal)
  );

  decoded_t d;
  logic legal;

  always_comb begin
    d = '0;
    d.op.funct3 = funct3;
    immediate_o = imm_i;
    legal = 1;

    unique case (word[6:0])
      7'h37, 7'h17: begin  // lui, auipc
        d.rd = rd;
        d.op.alu = AluCopy;
        d.route.b_immediate = 1;
        d.pc_relative = !word[5];
        immediate_o = imm_u;
      end
      7'h6f: begin  // jal: fetch has followed it, unless its target is misaligned
        d.pc_relative = 1;
        if (predicted_i) begin
          d.rd = rd;
          d.op.alu = AluCopy;
          d.route.b_immediate = 1;
          immediate_o = 4;
        end else begin
          d.flow.restart = 1;
          immediate_o = imm_j;
        end
      end
      7'h67: begin  // jalr
        d.rs1 = rs1;
        d.rd = rd;
        d.op.alu = AluCopy;
        d.op.jump_register = 1;
        d.route.b_immediate = 1;
        legal = funct3 == 0;
      end
      7'h63: begin  // branches: the immediate leads to where fetch did not go
        d.rs1 = rs1;
        d.rs2 = rs2;
        d.op.alu = funct3[1] ? AluSltu : AluSlt;
        d.flow.branch = 1;
        d.flow.predicted = predicted_i;
        d.pc_relative = 1;
        immediate_o = predicted_i ? 4 : imm_b;
        legal = funct3[2:1] != 2'b01;
      end
      7'h03: begin
        d.rs1 = rs1;
        d.rd = rd;
        d.op.load = 1;
        d.flow.late = 1;
        legal = funct3 inside {0, 1, 2, 4, 5};
      end
      7'h23: begin
        d.rs1 = rs1;
        d.rs2 = rs2;
        d.op.store = 1;
        immediate_o = imm_s;
        legal = funct3 <= 2;
      end
      7'h13: begin
        d.rs1 = rs1;
        d.rd = rd;
        d.op.alu = alu_op;
        d.route.b_immediate = 1;
        legal = alu_op != AluIdle;
      end
      7'h33: begin
        d.rs1 = rs1;
        d.rs2 = rs2;
        d.rd  = rd;
        if (word[31:25] == 1) begin
          d.op.multiply = !funct3[2];
          d.op.divide = funct3[2];
          d.flow.late = !funct3[2];
        end else begin
          d.op.alu = alu_op;
          legal = alu_op != AluIdle;
        end
      end
      7'h0f: begin  // fence has nothing to order; fence.i drops what was fetched after it
        d.flow.restart = funct3[0];
        d.pc_relative = 1;
        immediate_o = 4;
        legal = funct3 <= 1;
      end
      7'h73: begin
        immediate_o = {15'b0, word[19:15], word[31:20]};
        if (funct3[1:0] != 0) begin
          if (!funct3[2]) d.rs1 = rs1;
          d.rd = rd;
          d.op.csr = 1;
          d.flow.csr_write = !funct3[1] || word[19:15] != 0;
        end else if (Config.Xmask && word[31:12] == 20'h00500) begin  // rbgsamp
          d.rd = rd;
          d.op.random = 1;
        end else begin
          d.flow.trap = word[31:21] == 0;  // ecall, ebreak
          d.flow.cause = word[20] ? Breakpoint : MachineCall;
          d.flow.trap_return = word[31:20] == (debug_mode_i ? 12'h7b2 : 12'h302);  // dret, mret
          legal = word[19:7] == 0
              && (d.flow.trap_return || word[31:20] inside {12'h000, 12'h001, 12'h105});
          immediate_o = 0;
        end
      end
      7'h5b: begin
        if (Config.Xmask) d = masked;
        immediate_o[4:0] = distance;
        legal = Config.Xmask && masked_legal;
      end
      7'h0b: begin
        d.rs1 = rs1;
        if (skiva_reads_rs2) d.rs2 = rs2;
        d.rd = rd;
        d.op.skiva = skiva_op;
        d.op.fused = Config.Fused && funct3 == 6;
        d.flow.late = d.op.fused;
        legal = d.op.fused ? skiva_pkg::is_layout(word[28:26]) : Config.Xskiva && skiva_legal;
      end
      default: legal = 0;
    endcase

    d.op.to_sp = word[11:7] == 2 && d.op.alu inside {AluAdd, AluSub};

    // What a composed mode does not support
    if (group_i.size != 0 && d.flow.trap_return) legal = 0;
    if (is_driven(group_i) && (d.op.load || d.op.store) && funct3 != 2) legal = 0;
    if (is_in(group_i, Wide) && (word[6:0] inside {7'h5b, 7'h0b} || d.op.random || d.op.divide
        || d.op.alu >= AluPack)) begin
      legal = 0;
    end

    if (!d.route.x) begin
      d.route.a_banks = d.rs1.banks;
      d.route.b_banks = d.rs2.banks;
    end

    // An instruction that is known to trap reads no register. Its immediate becomes mtval.
    if (fault_i || !legal) begin
      d = '0;
      d.flow.trap = 1;
      d.flow.cause = fault_i ? FetchFault : Illegal;
      d.pc_relative = fault_i;
      immediate_o = fault_i ? 0 : word;
    end
    d.flow.valid = 1;
  end

  assign decoded_o = d;
endmodule
