# A telescope's exposures calibrated and averaged, without the pixels that lie far from their median.
# kind: astronomy
# gpu: exposures=11, h=2048, w=2048
# cpu: exposures=11, h=600, w=700
# tiny: exposures=11, h=6, w=7

raw = 1000 + 60 * noise(1, (exposures, h, w)) + 5000 * (noise(2, (exposures, h, w)) > 0.98).astype(np.float32)
dark = 100 + 10 * noise(3, (h, w))
flat = 0.9 + 0.2 * noise(4, (h, w))
seconds = 59.5 + noise(5, (exposures,))

# program
frames = (raw - dark) / (flat / flat.mean()) / seconds[:, None, None]
median = np.median(frames, axis=0)
deviation = np.abs(frames - median)
sigma = 1.4826 * np.median(deviation, axis=0)
good = deviation <= 4 * sigma
weight = np.where(good, seconds[:, None, None], 0)
(weight * frames).sum(axis=0) / weight.sum(axis=0), good.sum(axis=0)
