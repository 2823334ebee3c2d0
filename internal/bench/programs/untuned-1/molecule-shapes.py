# For each frame of a molecule's trajectory: its radius of gyration, its departure from a reference, and its torsion angles.
# kind: chemistry
# gpu: frames=50000, atoms=1231
# cpu: frames=1000, atoms=1231
# tiny: frames=5, atoms=17

turn = 1.75 * np.arange(atoms)
reference = np.stack([2.3 * np.cos(turn), 2.3 * np.sin(turn), 1.5 * (np.arange(atoms) - atoms / 2)], axis=1).astype(np.float32)
xyz = reference + 0.8 * noise(1, (frames, atoms, 3))
mass = 12 + 4 * noise(2, (atoms,))

# program
def cross(a, b):
    return np.stack([a[..., 1] * b[..., 2] - a[..., 2] * b[..., 1],
                     a[..., 2] * b[..., 0] - a[..., 0] * b[..., 2],
                     a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]], axis=-1)

centre = (xyz * mass[:, None]).sum(axis=1, keepdims=True) / mass.sum()
centred = xyz - centre
gyration = np.sqrt(((centred**2).sum(axis=2) * mass).sum(axis=1) / mass.sum())
rmsd = np.sqrt(((xyz - reference) ** 2).sum(axis=2).mean(axis=1))
bond = np.diff(xyz, axis=1)
b1, b2, b3 = bond[:, :-2], bond[:, 1:-1], bond[:, 2:]
n1, n2 = cross(b1, b2), cross(b2, b3)
torsion = np.arctan2(np.linalg.norm(b2, axis=2) * (b1 * n2).sum(axis=2), (n1 * n2).sum(axis=2))
gyration, rmsd, np.rad2deg(torsion)
