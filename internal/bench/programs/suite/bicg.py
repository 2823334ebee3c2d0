# PolyBench's two products of one matrix, from each side.
# kind: algebra
# gpu: n=16000, m=14000
# cpu: n=8000, m=6000
# tiny: n=19, m=26

A = noise(1, (n, m))
p = noise(2, (m,)) - 0.3
r = noise(3, (n,)) - 0.3

# program
r @ A, A @ p
