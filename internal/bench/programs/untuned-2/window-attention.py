# Attention within shifted 7 × 7 windows of a map of features, with a bias for relative position.
# kind: attention
# gpu: batch=96, side=56, heads=3, d=32
# cpu: batch=10, side=56, heads=3, d=32
# tiny: batch=1, side=14, heads=2, d=3

x = noise(1, (batch, side, side, heads * d)) * 2 - 1
projection = (noise(2, (heads * d, 3 * heads * d)) - 0.5) * 0.5
table = noise(3, (13 * 13, heads)) - 0.5

# program
n, c = side // 7, heads * d
shifted = np.roll(x, (-3, -3), axis=(1, 2))
windows = shifted.reshape(batch, n, 7, n, 7, c).transpose(0, 1, 3, 2, 4, 5).reshape(-1, 49, c)
qkv = (windows @ projection).reshape(-1, 49, 3, heads, d).transpose(2, 0, 3, 1, 4)
q, k, v = qkv[0], qkv[1], qkv[2]
row, column = np.arange(49) // 7, np.arange(49) % 7
offset = (row[:, None] - row + 6) * 13 + column[:, None] - column + 6
scores = q @ k.transpose(0, 1, 3, 2) * d**-0.5 + table[offset].transpose(2, 0, 1)
p = np.exp(scores - scores.max(axis=-1, keepdims=True))
p = p / p.sum(axis=-1, keepdims=True)
out = (p @ v).transpose(0, 2, 1, 3).reshape(batch, n, n, 7, 7, c)
out = out.transpose(0, 1, 3, 2, 4, 5).reshape(batch, side, side, c)
x + np.roll(out, (3, 3), axis=(1, 2))
