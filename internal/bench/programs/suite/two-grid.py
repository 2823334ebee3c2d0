# A multigrid correction: smooth, restrict the residual, and add it back from the coarse grid.
# kind: solvers
# gpu: n=8192
# cpu: n=2560
# tiny: n=12

u = noise(1, (n, n))
f = noise(2, (n, n)) - 0.5

# program
p = np.pad(u, 1)
smooth = 0.2 * u + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] + f)
p = np.pad(smooth, 1)
residual = f - 4 * smooth + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]
coarse = 0.25 * (residual[::2, ::2] + residual[1::2, ::2] + residual[::2, 1::2] + residual[1::2, 1::2])
smooth + np.repeat(np.repeat(coarse, 2, axis=0), 2, axis=1), np.sqrt(np.mean(residual**2))
