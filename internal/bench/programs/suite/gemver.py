# PolyBench's update of rank two and products with the matrix and its transpose, in float64.
# kind: algebra
# gpu: n=8000
# cpu: n=3000
# tiny: n=21

A = noise(1, (n, n)).astype(np.float64)
u1 = noise(2, (n,)).astype(np.float64)
v1 = noise(3, (n,)).astype(np.float64)
u2 = noise(4, (n,)).astype(np.float64)
v2 = noise(5, (n,)).astype(np.float64)
y = noise(6, (n,)).astype(np.float64)
z = noise(7, (n,)).astype(np.float64)

# program
alpha, beta = 1.5, 1.2
A = A + np.outer(u1, v1) + np.outer(u2, v2)
x = beta * y @ A + z
alpha * A @ x
