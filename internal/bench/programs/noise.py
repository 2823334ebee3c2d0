def noise(seed, shape):
    h = np.arange(np.empty(shape, np.uint8).size, dtype=np.uint32) + seed * 0x9E3779B9 % 2**32
    h = (h ^ (h >> 16)) * 0x7FEB352D
    h = (h ^ (h >> 15)) * 0x846CA68B
    return ((h >> 8).astype(np.float32) * 2.0**-24).reshape(shape)
