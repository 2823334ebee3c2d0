# Smagorinsky's eddy viscosity in a periodic box of turbulence, and the mean dissipation at each height.
# kind: fluids
# gpu: nx=512, ny=384, nz=320
# cpu: nx=160, ny=128, nz=120
# tiny: nx=7, ny=6, nz=5

u = noise(1, (nx, ny, nz)) - 0.5
v = noise(2, (nx, ny, nz)) - 0.5
w = noise(3, (nx, ny, nz)) - 0.5

# program
dx, cs = 0.05, 0.17

def derivative(f, axis):
    return (np.roll(f, -1, axis) - np.roll(f, 1, axis)) / (2 * dx)

sxx, syy, szz = derivative(u, 0), derivative(v, 1), derivative(w, 2)
sxy = 0.5 * (derivative(u, 1) + derivative(v, 0))
sxz = 0.5 * (derivative(u, 2) + derivative(w, 0))
syz = 0.5 * (derivative(v, 2) + derivative(w, 1))
strain = np.sqrt(2 * (sxx**2 + syy**2 + szz**2) + 4 * (sxy**2 + sxz**2 + syz**2))
viscosity = (cs * dx) ** 2 * strain
dissipation = (viscosity * strain**2).mean(axis=(0, 1))
dt = 0.5 * dx / (np.abs(u) + np.abs(v) + np.abs(w)).max()
viscosity, dissipation, dt
