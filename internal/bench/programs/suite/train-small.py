# Gradient descent on a small network with one hidden layer.
# kind: training
# bound: loop
# gpu: n=256, d=64, hidden=128, steps=200
# cpu: n=256, d=64, hidden=128, steps=200
# tiny: n=12, d=5, hidden=7, steps=3

x = noise(1, (n, d)) - 0.5
y = noise(2, (n, 10))
w1 = (noise(3, (d, hidden)) - 0.5) * 0.4
b1 = np.zeros(hidden, dtype=np.float32)
w2 = (noise(4, (hidden, 10)) - 0.5) * 0.4
b2 = np.zeros(10, dtype=np.float32)

# program
rate = 0.05
for _ in range(steps):
    h = np.tanh(x @ w1 + b1)
    error = (h @ w2 + b2 - y) / n
    back = (error @ w2.T) * (1 - h**2)
    w2 -= rate * (h.T @ error)
    b2 -= rate * error.sum(axis=0)
    w1 -= rate * (x.T @ back)
    b1 -= rate * back.sum(axis=0)
w1, b1, w2, b2
