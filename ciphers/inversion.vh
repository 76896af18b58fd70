// The nonlinear middle of an S-box that inverts in GF(256): 32 ANDs and 30 XORs, after Boyar and
// Peralta, "A new combinational logic minimization technique with applications to cryptology".
// It is a function, included in the S-box's module, so that the S-box compiles to one routine.
//
// A byte is a pair (A, B) over GF(16), and its inverse is the pair divided by its norm.
//   a, b    the nine sums of the bits of A and of B that a Karatsuba multiplication takes
//   q       the part of the norm that is linear in the byte
//   result  the partial products of B / norm and A / norm
// The S-box supplies the linear layers on both sides, with its basis and affine maps folded in.
function automatic [17:0] inversion(input [8:0] a, input [8:0] b, input [3:0] q);
  reg [8:0] m, r;
  reg [3:0] n;
  reg even, odd, low, high, both, u, v, w;
  begin
    // The norm, n = A B + q
    m = a & b;
    even = m[6] ^ m[7];
    n[0] = q[0] ^ even ^ m[0] ^ m[1];
    n[2] = q[2] ^ even ^ m[3] ^ m[4];
    odd = m[6] ^ m[8];
    n[1] = q[1] ^ odd ^ m[0] ^ m[2];
    n[3] = q[3] ^ odd ^ m[3] ^ m[5];

    // Its inverse, in five ANDs
    both = n[0] & n[2];
    low = n[0] ^ n[1];
    high = n[2] ^ n[3];
    u = n[3] ^ both;
    v = (n[1] ^ both) & high;
    r[5] = (low & u) ^ n[1];
    r[2] = v ^ n[3];
    w = n[3] & (u ^ r[2]);
    r[1] = v ^ high ^ w;
    r[4] = low ^ (r[5] & (u ^ w));

    // The other five Karatsuba sums of the inverse
    r[0] = r[1] ^ r[2];
    r[3] = r[4] ^ r[5];
    r[6] = r[2] ^ r[5];
    r[8] = r[1] ^ r[4];
    r[7] = r[6] ^ r[8];
    inversion = {r & b, r & a};
  end
endfunction
