# Histogram equalisation of a grey image of bytes.
# kind: images
# gpu: n=12000
# cpu: n=4000
# tiny: n=23

image = (noise(1, (n, n)) * noise(2, (n, n)) * 256).astype(np.uint8)

# program
counts = np.bincount(image.ravel(), minlength=256)
cdf = np.cumsum(counts).astype(np.float32)
table = (255 * cdf / (cdf[-1] + 1)).astype(np.uint8)
table[image]
