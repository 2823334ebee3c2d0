# A Gaussian density estimate at each of a set of points in the plane.
# kind: pairs
# gpu: n=40000
# cpu: n=2500
# tiny: n=37

x = noise(1, (n, 2))

# program
h = 0.05
d2 = np.sum((x[:, None, :] - x[None, :, :])**2, axis=2)
np.exp(-d2 / (2 * h * h)).mean(axis=1) / (2 * np.pi * h * h)
