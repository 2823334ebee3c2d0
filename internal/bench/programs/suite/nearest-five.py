# An outlier score: the mean distance to the five nearest of a set of vectors.
# kind: neighbours
# gpu: n=8192, m=4096, d=64
# cpu: n=2048, m=4096, d=64
# tiny: n=13, m=29, d=8

queries = noise(1, (n, d))
known = noise(2, (m, d))

# program
d2 = (queries**2).sum(axis=1)[:, None] - 2 * queries @ known.T + (known**2).sum(axis=1)
np.sqrt(np.maximum(np.sort(d2, axis=1)[:, :5], 0)).mean(axis=1)
