# Each row's standard score within its group, in float64.
# kind: statistics
# gpu: n=30000000, groups=1000
# cpu: n=5000000, groups=1000
# tiny: n=211, groups=6

key = (noise(1, (n,)) * groups).astype(np.int32) % groups
value = noise(2, (n,)).astype(np.float64) * 100

# program
count = np.bincount(key, minlength=groups)
mean = np.bincount(key, weights=value, minlength=groups) / count
deviation = value - mean[key]
std = np.sqrt(np.bincount(key, weights=deviation**2, minlength=groups) / count)
deviation / std[key]
