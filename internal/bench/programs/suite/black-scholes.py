# The prices of European calls and puts, with a polynomial for the normal distribution.
# kind: finance
# gpu: n=50000000
# cpu: n=3000000
# tiny: n=101

spot = noise(1, (n,)) * 25 + 5
strike = noise(2, (n,)) * 30 + 5
years = noise(3, (n,)) * 5 + 0.25

# program
rate, sigma = 0.02, 0.3
d1 = (np.log(spot / strike) + (rate + 0.5 * sigma**2) * years) / (sigma * np.sqrt(years))
d2 = d1 - sigma * np.sqrt(years)
d = np.stack([d1, d2])
k = 1 / (1 + 0.2316419 * np.abs(d))
tail = 0.39894228 * np.exp(-0.5 * d * d) * k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
cdf = np.where(d > 0, 1 - tail, tail)
discounted = strike * np.exp(-rate * years)
spot * cdf[0] - discounted * cdf[1], discounted * (1 - cdf[1]) - spot * (1 - cdf[0])
