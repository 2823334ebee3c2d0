# Frequency demodulation of radio channels, then a low-pass filter that keeps every fourth sample.
# kind: signals
# gpu: channels=48, n=2400000, taps=31
# cpu: channels=8, n=600000, taps=31
# tiny: channels=3, n=203, taps=31

i = 0.6 + noise(1, (channels, n))
q = 2 * noise(2, (channels, n)) - 1
kernel = (np.sinc((np.arange(taps) - taps // 2) / 4) * np.sin(np.pi * (np.arange(taps) + 0.5) / taps) ** 2 / 4).astype(np.float32)

# program
re = i[:, 1:] * i[:, :-1] + q[:, 1:] * q[:, :-1]
im = q[:, 1:] * i[:, :-1] - i[:, 1:] * q[:, :-1]
frequency = np.arctan2(im, re)
m = (n - 1 - taps) // 4 + 1
audio = np.zeros((channels, m), dtype=np.float32)
for k in range(taps):
    audio += kernel[k] * frequency[:, k:k + 4 * m:4]
audio -= audio.mean(axis=1, keepdims=True)
strength = 10 * np.log10((i**2 + q**2).mean(axis=1))
audio / np.abs(audio).max(axis=1, keepdims=True), strength
