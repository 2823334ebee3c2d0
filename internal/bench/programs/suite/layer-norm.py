# Layer normalisation.
# kind: layers
# gpu: n=100000, d=768
# cpu: n=20000, d=768
# tiny: n=9, d=40

x = noise(1, (n, d)) * 4 - 1
gain = noise(2, (d,)) + 0.5
bias = noise(3, (d,)) - 0.5

# program
mean = x.mean(axis=-1, keepdims=True)
var = x.var(axis=-1, keepdims=True)
(x - mean) / np.sqrt(var + 1e-5) * gain + bias
