# The accelerations of bodies under each other's gravity.
# kind: particles
# gpu: n=16384
# cpu: n=2000
# tiny: n=33

pos = noise(1, (n, 3)) * 2 - 1
mass = noise(2, (n,)) + 0.5

# program
d = pos[None, :, :] - pos[:, None, :]
inv_r3 = (np.sum(d**2, axis=2) + 0.01)**-1.5
np.sum(d * (mass * inv_r3)[:, :, None], axis=1)
