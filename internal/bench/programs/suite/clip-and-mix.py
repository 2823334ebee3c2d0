# NPBench's arithmetic on two tables of 64-bit integers.
# kind: integers
# gpu: n=8000
# cpu: n=3500
# tiny: n=13

a = (noise(1, (n, n)) * 1000).astype(np.int64)
b = (noise(2, (n, n)) * 1000).astype(np.int64)

# program
np.clip(a, 2, 10) * 4 + b * 3 + 9
