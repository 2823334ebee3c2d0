# One new token's attention over a cache of keys and values.
# kind: attention
# gpu: batch=32, heads=16, length=2048, d=128
# cpu: batch=8, heads=16, length=1024, d=128
# tiny: batch=2, heads=3, length=11, d=8

q = noise(1, (batch, heads, d)) * 2 - 1
keys = noise(2, (batch, heads, length, d)) * 2 - 1
values = noise(3, (batch, heads, length, d)) * 2 - 1

# program
scores = (keys @ q[..., None])[..., 0] / d**0.5
p = np.exp(scores - scores.max(axis=-1, keepdims=True))
p = p / p.sum(axis=-1, keepdims=True)
(p[..., None] * values).sum(axis=2)
