// Tells where a buffer lies, as kernels see it.
kernel void address(global const uchar *buffer, global ulong *answer) { *answer = (ulong)buffer; }
