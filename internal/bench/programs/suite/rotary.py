# RMS normalisation of each head, then rotary position embedding.
# kind: attention
# gpu: batch=16, length=2048, heads=32, d=128
# cpu: batch=2, length=2048, heads=32, d=128
# tiny: batch=2, length=5, heads=3, d=8

x = noise(1, (batch, length, heads, d)) * 2 - 1
gain = noise(2, (d,)) + 0.5
frequency = noise(3, (d // 2,)) * 0.05

# program
y = x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + 1e-6) * gain
angle = np.outer(np.arange(length, dtype=np.float32), frequency)[:, None, :]
a, b = y[..., :d // 2], y[..., d // 2:]
np.concatenate([a * np.cos(angle) - b * np.sin(angle), a * np.sin(angle) + b * np.cos(angle)], axis=-1)
