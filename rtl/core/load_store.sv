// Address generation (for jalr too), the data port, and the alignment of loaded bytes.
module load_store
  import core_pkg::*;
(
    input logic clk_i,

    // Lane
    input  logic       load_i,
    input  logic       store_i,
    input  logic [2:0] funct3_i,
    input  word_t      base_i,
    input  word_t      offset_i,
    input  word_t      data_i,
    output logic       busy_o,
    output logic       misaligned_o,
    output word_t      late_result_o,

    // Data port; read data is zero in a cycle that follows no read.
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    input  logic    grant_i,
    input  word_t   read_data_i
);
  logic is_word, is_half, aligned;
  logic [3:0] bytes;

  assign is_word = funct3_i[1];
  assign is_half = funct3_i[0];
  assign address_o = base_i + offset_i;
  assign aligned = is_word ? address_o[1:0] == 0 : !(is_half && address_o[0]);
  assign misaligned_o = (load_i || store_i) && !aligned;

  assign bytes = is_word ? 4'b1111 : (is_half ? 4'b0011 : 4'b0001) << address_o[1:0];
  assign access_o = '{read: load_i && aligned, write: bytes & {4{store_i && aligned}}};
  assign write_data_o = is_word ? data_i : is_half ? {2{data_i[15:0]}} : {4{data_i[7:0]}};
  assign busy_o = access_o != 0 && !grant_i;

  logic [2:0] funct3_q;
  logic [1:0] position_q;
  logic [15:0] half;
  logic [7:0] single_byte;

  always_ff @(posedge clk_i) begin
    funct3_q   <= funct3_i;
    position_q <= address_o[1:0];
  end

  assign half = position_q[1] ? read_data_i[31:16] : read_data_i[15:0];
  assign single_byte = position_q[0] ? half[15:8] : half[7:0];
  assign late_result_o = funct3_q[1] ? read_data_i
      : funct3_q[0] ? {{16{half[15] && !funct3_q[2]}}, half}
      : {{24{single_byte[7] && !funct3_q[2]}}, single_byte};
endmodule
