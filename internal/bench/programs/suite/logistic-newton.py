# The loss, gradient and Hessian of a logistic regression.
# kind: training
# gpu: n=4000000, d=32
# cpu: n=500000, d=32
# tiny: n=83, d=5

x = noise(1, (n, d)) - 0.4
y = (noise(2, (n,)) < 0.3).astype(np.float32)
w = noise(3, (d,)) - 0.5

# program
p = 1 / (1 + np.exp(-(x @ w)))
loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
loss, x.T @ (p - y) / n, (x.T * (p * (1 - p))) @ x / n
