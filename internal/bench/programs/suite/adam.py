# A step of AdamW, after clipping the gradient's norm.
# kind: training
# gpu: n=60000000
# cpu: n=8000000
# tiny: n=97

w = noise(1, (n,)) - 0.5
g = noise(2, (n,)) - 0.5
m = (noise(3, (n,)) - 0.5) * 0.01
v = noise(4, (n,)) * 1e-4 + 1e-6

# program
rate, beta1, beta2, step = 0.01, 0.9, 0.999, 10
clipped = g * np.minimum(1, 1 / np.sqrt(np.sum(g * g)))
m = beta1 * m + (1 - beta1) * clipped
v = beta2 * v + (1 - beta2) * clipped**2
w = w - rate * (m / (1 - beta1**step) / (np.sqrt(v / (1 - beta2**step)) + 1e-8) + 0.01 * w)
w, m, v
