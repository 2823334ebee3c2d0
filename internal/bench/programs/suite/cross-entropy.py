# The softmax loss over a large vocabulary, and its gradient.
# kind: layers
# gpu: n=4096, words=32000
# cpu: n=512, words=32000
# tiny: n=7, words=45

logits = noise(1, (n, words)) * 12
labels = (noise(2, (n,)) * words).astype(np.int32) % words

# program
shifted = logits - logits.max(axis=1, keepdims=True)
log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
loss = -log_p[np.arange(n), labels].mean()
gradient = np.exp(log_p)
gradient[np.arange(n), labels] -= 1
loss, gradient / n
