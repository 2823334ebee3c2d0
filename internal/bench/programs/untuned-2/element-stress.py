# The strain, von Mises stress and energy in the triangles of an elastic plate, in float64.
# kind: mechanics
# gpu: nx=3001, ny=2501
# cpu: nx=801, ny=601
# tiny: nx=7, ny=5

nodes = np.stack([np.arange(nx * ny) // ny, np.arange(nx * ny) % ny], axis=1) + 0.3 * noise(1, (nx * ny, 2)).astype(np.float64)
corner = np.arange(nx * ny).reshape(nx, ny)[:-1, :-1].reshape(-1, 1)
triangles = (corner + np.array([0, ny, ny + 1, 0, ny + 1, 1])).reshape(-1, 3).astype(np.int32)
displacement = 1e-3 * (noise(2, (nx * ny, 2)).astype(np.float64) - 0.5)
elasticity = 210e3 / (1 - 0.3**2) * np.array([[1, 0.3, 0], [0.3, 1, 0], [0, 0, 0.35]])

# program
xy = nodes[triangles]
u = displacement[triangles]
x, y = xy[:, :, 0], xy[:, :, 1]
b = np.roll(y, -1, axis=1) - np.roll(y, -2, axis=1)
c = np.roll(x, -2, axis=1) - np.roll(x, -1, axis=1)
area = 0.5 * (b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0])
exx = (b * u[:, :, 0]).sum(axis=1)
eyy = (c * u[:, :, 1]).sum(axis=1)
exy = (c * u[:, :, 0] + b * u[:, :, 1]).sum(axis=1)
strain = np.stack([exx, eyy, exy], axis=1) / (2 * area[:, None])
stress = strain @ elasticity.T
sx, sy, shear = stress[:, 0], stress[:, 1], stress[:, 2]
mises = np.sqrt(sx**2 - sx * sy + sy**2 + 3 * shear**2)
energy = 0.5 * (area * (stress * strain).sum(axis=1)).sum()
mises, mises.max(), energy
