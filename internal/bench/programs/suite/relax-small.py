# Jacobi relaxation of a pressure on a small grid, with its borders.
# kind: solvers
# bound: loop
# gpu: n=128, steps=500
# cpu: n=128, steps=500
# tiny: n=10, steps=4

p = noise(1, (n, n))
b = noise(2, (n, n)) - 0.5

# program
dt = 0.01
for _ in range(steps):
    p[1:-1, 1:-1] = 0.25 * (p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1]) - dt * b[1:-1, 1:-1]
    p[:, -1] = p[:, -2]
    p[0, :] = p[1, :]
    p[:, 0] = p[:, 1]
    p[-1, :] = 0
p
