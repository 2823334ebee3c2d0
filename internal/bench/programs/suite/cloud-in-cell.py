# The charge that particles leave on a periodic line of cells.
# kind: particles
# gpu: n=40000000, cells=4096
# cpu: n=4000000, cells=4096
# tiny: n=301, cells=16

x = noise(1, (n,))
charge = noise(2, (n,))

# program
at = x * cells
left = np.floor(at).astype(np.int32)
share = at - np.floor(at)
rho = np.bincount(left, weights=charge * (1 - share), minlength=cells)
rho += np.bincount((left + 1) % cells, weights=charge * share, minlength=cells)
rho.astype(np.float32)
