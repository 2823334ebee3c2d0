# The prices, durations and convexities of bonds, from an interpolated curve of zero rates, in float64.
# kind: finance
# gpu: bonds=1500000, coupons=60, knots=32
# cpu: bonds=30000, coupons=60, knots=32
# tiny: bonds=29, coupons=60, knots=8

tenor = 31 * np.linspace(0, 1, knots) ** 2
zero = 0.02 + 0.025 * (1 - np.exp(-tenor / 7))
maturity = 0.25 + 29.5 * noise(1, (bonds,)).astype(np.float64)
coupon = 1 + 6 * noise(2, (bonds,)).astype(np.float64)
spread = 0.03 * noise(3, (bonds,)).astype(np.float64)

# program
t = maturity[:, None] - 0.5 * np.arange(coupons)
cash = np.where(t > 0, coupon[:, None] / 2, 0)
cash[:, 0] += 100
t = np.maximum(t, 0)
i = np.clip(np.searchsorted(tenor, t) - 1, 0, knots - 2)
slope = np.diff(zero) / np.diff(tenor)
rate = zero[i] + slope[i] * (t - tenor[i]) + spread[:, None]
value = cash * np.exp(-rate * t)
price = value.sum(axis=1)
duration = (t * value).sum(axis=1) / price
convexity = (t**2 * value).sum(axis=1) / price
price, duration, convexity
