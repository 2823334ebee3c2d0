# One step of expectation-maximisation for a mixture of Gaussians with diagonal covariances.
# kind: statistics
# gpu: n=2000000, k=12, d=8
# cpu: n=150000, k=12, d=8
# tiny: n=57, k=3, d=4

x = noise(1, (n, d))
means = noise(2, (k, d))
variances = noise(3, (k, d)) * 0.2 + 0.1
weights = (noise(4, (k,)) + 0.5) / k

# program
log_p = np.log(weights) - 0.5 * np.sum((x[:, None, :] - means)**2 / variances + np.log(2 * np.pi * variances), axis=2)
top = log_p.max(axis=1, keepdims=True)
log_total = top + np.log(np.exp(log_p - top).sum(axis=1, keepdims=True))
r = np.exp(log_p - log_total)
r.T @ x / r.sum(axis=0)[:, None], r.mean(axis=0), log_total.mean()
