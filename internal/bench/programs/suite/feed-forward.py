# A transformer's feed-forward block, with GELU and a residual connection.
# kind: layers
# gpu: batch=32, length=512, d=512
# cpu: batch=2, length=128, d=384
# tiny: batch=2, length=5, d=12

x = noise(1, (batch, length, d)) - 0.5
w1 = (noise(2, (d, 4 * d)) - 0.5) * 0.2
b1 = noise(3, (4 * d,)) - 0.5
w2 = (noise(4, (4 * d, d)) - 0.5) * 0.1
b2 = noise(5, (d,)) - 0.5

# program
h = np.dot(x, w1) + b1
h = 0.5 * h * (1 + np.tanh(0.7978845608 * (h + 0.044715 * h * h * h)))
x + h @ w2 + b2
