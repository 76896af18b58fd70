// The ARX element on three pins, for measuring it as the fixed datapaths are measured.
module arx_fit_top (
    input  logic clk_i,
    input  logic pin_i,
    output logic pin_o
);
  logic rst, read, write;
  logic [8:0] address;
  logic [31:0] write_data, read_data;

  fit_chain #(
      .Inputs ($bits({write_data, address, write, read, rst})),
      .Outputs($bits(read_data))
  ) u_chain (
      .clk_i,
      .pin_i,
      .pin_o,
      .inputs_o ({write_data, address, write, read, rst}),
      .outputs_i(read_data)
  );

  arx u_arx (
      .clk_i,
      .rst_i       (rst),
      .read_i      (read),
      .write_i     (write),
      .address_i   (address),
      .write_data_i(write_data),
      .read_data_o (read_data)
  );
endmodule
