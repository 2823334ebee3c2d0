# The worst hundredth of a few portfolios' losses over many scenarios.
# kind: finance
# gpu: n=1000000, assets=128, books=8
# cpu: n=200000, assets=128, books=8
# tiny: n=300, assets=9, books=3

returns = (noise(1, (n, assets)) - 0.5) * 0.1
holdings = noise(2, (books, assets))

# program
losses = np.sort(-(holdings @ np.expm1(returns).T), axis=1)
cut = n - n // 100
losses[:, cut], losses[:, cut:].mean(axis=1)
