# One relaxation of integer distances in a graph with 16 edges into each node.
# kind: graphs
# gpu: n=4000000
# cpu: n=1000000
# tiny: n=43

neighbours = (noise(1, (n, 16)) * n).astype(np.int32) % n
lengths = (noise(2, (n, 16)) * 100).astype(np.int32) + 1
distance = (noise(3, (n,)) * 10000).astype(np.int32)

# program
best = np.minimum(distance, (distance[neighbours] + lengths).min(axis=1))
best, np.count_nonzero(best < distance)
