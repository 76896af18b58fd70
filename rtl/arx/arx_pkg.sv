// Types of the ARX element. docs/hardware/arx.md specifies its instructions.
package arx_pkg;
  typedef logic [63:0] data_t;
  typedef logic [6:0] data_address_t;
  typedef logic [9:0] ring_address_t;

  typedef enum logic [2:0] {
    OpAdd = 1,
    OpSub,
    OpXor,
    OpAnd,
    OpOr
  } operation_e;

  typedef enum logic [1:0] {
    Lanes16,
    Lanes32,
    Lanes64
  } lanes_e;

  typedef struct packed {
    operation_e    operation;
    lanes_e        lanes;
    logic [5:0]    rotation;
    data_address_t destination;
    data_address_t a;
    data_address_t b;
  } instruction_t;
endpackage
