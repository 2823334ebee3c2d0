# A factorisation machine's chance of a click, from the embeddings of 26 categorical fields, and its loss.
# kind: recommenders
# gpu: batch=800000, fields=26, vocabulary=40000, d=16
# cpu: batch=40000, fields=26, vocabulary=10000, d=16
# tiny: batch=13, fields=5, vocabulary=7, d=4

category = (noise(1, (batch, fields)) ** 2 * vocabulary).astype(np.int32) % vocabulary
embedding = (noise(2, (fields * vocabulary, d)) - 0.5) * 0.4
weight = (noise(3, (fields * vocabulary,)) - 0.5) * 0.4
clicked = (noise(4, (batch,)) < 0.25).astype(np.float32)

# program
row = category + vocabulary * np.arange(fields, dtype=np.int32)
v = embedding[row]
pairs = 0.5 * (v.sum(axis=1) ** 2 - (v**2).sum(axis=1)).sum(axis=1)
logit = weight[row].sum(axis=1) + pairs - 1.1
p = 1 / (1 + np.exp(-logit))
loss = -(clicked * np.log(p) + (1 - clicked) * np.log1p(-p)).mean()
p, loss
