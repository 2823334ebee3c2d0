# The distance from each point to the nearest centre.
# kind: neighbours
# gpu: n=500000, k=256, d=32
# cpu: n=10000, k=256, d=32
# tiny: n=45, k=7, d=32

x = noise(1, (n, d))
centres = noise(2, (k, d))

# program
np.sqrt(np.min(np.sum((x[:, None, :] - centres)**2, axis=2), axis=1))
