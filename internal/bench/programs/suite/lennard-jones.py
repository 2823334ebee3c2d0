# Forces and energy of atoms in a periodic box, from lists of neighbours.
# kind: particles
# gpu: n=1000000, k=48
# cpu: n=50000, k=48
# tiny: n=67, k=6

pos = noise(1, (n, 3)) * 10
neighbours = (np.arange(n, dtype=np.int32)[:, None] + 1 + (noise(2, (n, k)) * 60).astype(np.int32)) % n

# program
box = 10.0
d = pos[:, None, :] - pos[neighbours]
d -= box * np.rint(d / box)
r2 = (d * d).sum(axis=-1) + 0.8
s6 = 1 / r2**3
force = (24 * (2 * s6 * s6 - s6) / r2)[..., None] * d
force.sum(axis=1), 2 * np.sum(s6 * s6 - s6)
