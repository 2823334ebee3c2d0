# One collision and streaming step with nine directions in each cell.
# kind: fluids
# gpu: n=3072
# cpu: n=768
# tiny: n=10

cx = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1], dtype=np.float32)
cy = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1], dtype=np.float32)
w = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1], dtype=np.float32) / 36
f = w * (1 + 0.2 * noise(1, (n, n, 9)))

# program
tau = 0.6
rho = f.sum(axis=2, keepdims=True)
ux = (f * cx).sum(axis=2, keepdims=True) / rho
uy = (f * cy).sum(axis=2, keepdims=True) / rho
cu = cx * ux + cy * uy
equilibrium = rho * w * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * (ux**2 + uy**2))
g = f - (f - equilibrium) / tau
np.stack([g[..., 0],
          np.roll(g[..., 1], 1, axis=1), np.roll(g[..., 2], 1, axis=0),
          np.roll(g[..., 3], -1, axis=1), np.roll(g[..., 4], -1, axis=0),
          np.roll(g[..., 5], (1, 1), axis=(0, 1)), np.roll(g[..., 6], (1, -1), axis=(0, 1)),
          np.roll(g[..., 7], (-1, -1), axis=(0, 1)), np.roll(g[..., 8], (-1, 1), axis=(0, 1))], axis=2)
