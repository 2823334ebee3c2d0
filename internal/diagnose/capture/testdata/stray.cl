// Goes to element `at` in the way that `how` says.
kernel void stray(global const float *x, global float *y, global float *none, long at, int how) {
  switch (how) {
    case 0: y[at] = x[0]; break;
    case 1: y[at] = x[at]; break;
    case 2: y[at] *= 2; break;
    case 3: y[0] = x[at]; break;
    case 4: ((global float *)x)[at] = 9; break;
    case 5: none[at] = 1; break;
    case 6: y[at] = as_float(0x31313131); break;
    case 7:
      for (long i = 0; i < at; i++) ((volatile global float *)y)[0] += 1;
      break;
  }
}

// Its results depend on the order in which work-items run.
kernel void tickets(global int *next, global int *order) { order[get_global_id(0)] = atomic_inc(next); }
