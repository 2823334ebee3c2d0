# A GraphSAGE layer: the mean of ten neighbours' features, two products and a normalisation.
# kind: graphs
# gpu: n=500000, d=64
# cpu: n=50000, d=64
# tiny: n=27, d=8

features = noise(1, (n, d)) - 0.5
neighbours = (noise(2, (n, 10)) * n).astype(np.int32) % n
w_self = noise(3, (d, d)) - 0.5
w_near = noise(4, (d, d)) - 0.5

# program
h = np.maximum(features @ w_self + features[neighbours].mean(axis=1) @ w_near, 0)
h / (np.linalg.norm(h, axis=1, keepdims=True) + 1e-6)
