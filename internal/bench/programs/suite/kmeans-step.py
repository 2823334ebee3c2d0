# One step of k-means on colours: assign each point, then move each centre.
# kind: neighbours
# gpu: n=8000000, k=16
# cpu: n=300000, k=16
# tiny: n=203, k=4

x = noise(1, (n, 3))
centres = noise(2, (k, 3))

# program
labels = np.argmin(((x[:, None] - centres[None])**2).sum(axis=-1), axis=1)
members = (labels[:, None] == np.arange(k)).astype(np.float32)
counts = members.sum(axis=0)
members.T @ x / np.maximum(counts, 1)[:, None]
