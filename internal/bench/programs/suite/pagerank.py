# PageRank over a list of edges: sums by the same keys in each step.
# kind: graphs
# gpu: nodes=3000000, edges=48000000, steps=10
# cpu: nodes=150000, edges=2400000, steps=10
# tiny: nodes=23, edges=200, steps=3

src = (noise(1, (edges,)) * nodes).astype(np.int32) % nodes
dst = (noise(2, (edges,)) * nodes).astype(np.int32) % nodes

# program
degree = np.maximum(np.bincount(src, minlength=nodes), 1).astype(np.float32)
rank = np.full(nodes, 1 / nodes, dtype=np.float32)
for _ in range(steps):
    received = np.bincount(dst, weights=(rank / degree)[src], minlength=nodes)
    rank = 0.15 / nodes + 0.85 * received.astype(np.float32)
rank
