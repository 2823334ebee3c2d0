# Conjugate gradients for a screened Poisson equation on a small periodic grid.
# kind: solvers
# bound: loop
# gpu: n=256, steps=20
# cpu: n=256, steps=20
# tiny: n=9, steps=3

b = noise(1, (n, n)) - 0.5

# program
x = np.zeros_like(b)
r = b.copy()
p = b.copy()
rr = np.sum(r * r)
for _ in range(steps):
    ap = 4.1 * p - np.roll(p, 1, 0) - np.roll(p, -1, 0) - np.roll(p, 1, 1) - np.roll(p, -1, 1)
    alpha = rr / np.sum(p * ap)
    x += alpha * p
    r -= alpha * ap
    rr_new = np.sum(r * r)
    p = r + rr_new / rr * p
    rr = rr_new
x
