# Batch normalisation, ReLU and 2 × 2 max pooling of images with their channels first.
# kind: layers
# gpu: batch=128, channels=64, n=112
# cpu: batch=12, channels=64, n=112
# tiny: batch=3, channels=4, n=6

x = noise(1, (batch, channels, n, n)) * 2
gain = noise(2, (channels, 1, 1)) + 0.5
bias = noise(3, (channels, 1, 1)) - 0.5

# program
mean = x.mean(axis=(0, 2, 3), keepdims=True)
std = np.sqrt(x.var(axis=(0, 2, 3), keepdims=True) + 1e-5)
y = np.maximum((x - mean) / std * gain + bias, 0)
y.reshape(batch, channels, n // 2, 2, n // 2, 2).max(axis=(3, 5))
