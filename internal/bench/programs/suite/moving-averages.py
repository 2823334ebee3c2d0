# The Sharpe ratio of trading on two moving averages, in float64, with time down the columns.
# kind: finance
# gpu: days=5000, stocks=8000
# cpu: days=2500, stocks=1500
# tiny: days=70, stocks=5

returns = (noise(1, (days, stocks)).astype(np.float64) - 0.5) * 0.04

# program
prices = 100 * np.cumprod(1 + returns, axis=0)
total = np.cumsum(prices, axis=0)
fast = (total[50:] - total[40:-10]) / 10
slow = (total[50:] - total[:-50]) / 50
gains = np.sign(fast - slow)[:-1] * returns[51:]
252**0.5 * gains.mean(axis=0) / gains.std(axis=0)
