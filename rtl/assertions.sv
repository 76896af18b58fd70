// The macros with which a module asserts its `SEC:` invariants. Here they are empty, for synthesis
// and the proofs; a simulation reads sim/checks.sv first.
//
// SEC_ASSERT holds at each rising edge of clk_i, and may use $past. SEC_ASSERT_COMB is for a module
// without a clock. A failure gives only the name, so no two are alike.
`ifndef SEC_ASSERT
`define SEC_ASSERT(name, condition)
`define SEC_ASSERT_COMB(name, condition)
`endif
