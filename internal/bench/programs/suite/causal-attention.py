# Attention with several heads and a causal mask.
# kind: attention
# gpu: batch=8, length=1024, heads=12, d=64
# cpu: batch=2, length=512, heads=12, d=64
# tiny: batch=2, length=7, heads=3, d=4

q = noise(1, (batch, length, heads * d)) * 2 - 1
k = noise(2, (batch, length, heads * d)) * 2 - 1
v = noise(3, (batch, length, heads * d)) * 2 - 1

# program
qh = q.reshape(batch, length, heads, d).transpose(0, 2, 1, 3)
kh = k.reshape(batch, length, heads, d).transpose(0, 2, 3, 1)
vh = v.reshape(batch, length, heads, d).transpose(0, 2, 1, 3)
i = np.arange(length)
scores = np.where(i[:, None] >= i[None, :], qh @ kh / d**0.5, -np.inf)
p = np.exp(scores - scores.max(axis=-1, keepdims=True))
p /= p.sum(axis=-1, keepdims=True)
(p @ vh).transpose(0, 2, 1, 3).reshape(batch, length, heads * d)
