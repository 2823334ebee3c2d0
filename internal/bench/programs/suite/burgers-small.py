# Burgers' equations on a small grid with fixed walls, in float64.
# kind: fluids
# bound: loop
# gpu: n=101, steps=300
# cpu: n=101, steps=300
# tiny: n=9, steps=4

u = noise(1, (n, n)).astype(np.float64) + 1
v = noise(2, (n, n)).astype(np.float64) + 1

# program
c, d = 0.05, 0.02
for _ in range(steps):
    un = u.copy()
    vn = v.copy()
    u[1:-1, 1:-1] = (un[1:-1, 1:-1] - c * un[1:-1, 1:-1] * (un[1:-1, 1:-1] - un[1:-1, :-2])
                     - c * vn[1:-1, 1:-1] * (un[1:-1, 1:-1] - un[:-2, 1:-1])
                     + d * (un[1:-1, 2:] + un[1:-1, :-2] + un[2:, 1:-1] + un[:-2, 1:-1] - 4 * un[1:-1, 1:-1]))
    v[1:-1, 1:-1] = (vn[1:-1, 1:-1] - c * un[1:-1, 1:-1] * (vn[1:-1, 1:-1] - vn[1:-1, :-2])
                     - c * vn[1:-1, 1:-1] * (vn[1:-1, 1:-1] - vn[:-2, 1:-1])
                     + d * (vn[1:-1, 2:] + vn[1:-1, :-2] + vn[2:, 1:-1] + vn[:-2, 1:-1] - 4 * vn[1:-1, 1:-1]))
    u[0, :] = 1
    u[-1, :] = 1
    v[:, 0] = 1
    v[:, -1] = 1
u, v
