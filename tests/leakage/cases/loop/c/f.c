void f(unsigned *o, const unsigned *x, const unsigned *y, int n) {
  for (int i = 0; i < n; i++) o[i] = x[i] ^ y[i];
}
