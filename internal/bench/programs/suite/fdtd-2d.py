# PolyBench's electromagnetic waves on a staggered grid.
# kind: stencils
# gpu: n=4000, m=4400, steps=10
# cpu: n=1000, m=1200, steps=10
# tiny: n=11, m=14, steps=3

ex = noise(1, (n, m))
ey = noise(2, (n, m))
hz = noise(3, (n, m))
source = noise(4, (steps,))

# program
for t in range(steps):
    ey[0, :] = source[t]
    ey[1:, :] -= 0.5 * (hz[1:, :] - hz[:-1, :])
    ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
    hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])
ex, ey, hz
