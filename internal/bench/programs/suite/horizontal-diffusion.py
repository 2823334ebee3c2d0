# The weather model COSMO's diffusion: stencils of stencils, with limiters.
# kind: fluids
# gpu: n=512, levels=160
# cpu: n=192, levels=160
# tiny: n=7, levels=5

field = noise(1, (n + 4, n + 4, levels))
coeff = noise(2, (n, n, levels)) * 0.1

# program
lap = 4.0 * field[1:-1, 1:-1] - (field[2:, 1:-1] + field[:-2, 1:-1] + field[1:-1, 2:] + field[1:-1, :-2])
res = lap[1:, 1:-1] - lap[:-1, 1:-1]
flx = np.where(res * (field[2:-1, 2:-2] - field[1:-2, 2:-2]) > 0, 0, res)
res = lap[1:-1, 1:] - lap[1:-1, :-1]
fly = np.where(res * (field[2:-2, 2:-1] - field[2:-2, 1:-2]) > 0, 0, res)
field[2:-2, 2:-2] - coeff * (flx[1:] - flx[:-1] + fly[:, 1:] - fly[:, :-1])
