# The price of an Asian option from simulated paths: a running sum, then means along rows.
# kind: finance
# gpu: paths=400000, days=252
# cpu: paths=50000, days=252
# tiny: paths=31, days=21

shocks = (noise(1, (paths, days)) - 0.5) * 3.4641

# program
spot, strike, rate, sigma = 100.0, 100.0, 0.03, 0.2
dt = 1 / days
prices = spot * np.exp(np.cumsum((rate - 0.5 * sigma**2) * dt + sigma * dt**0.5 * shocks, axis=1))
payoff = np.maximum(prices.mean(axis=1) - strike, 0)
payoff.mean() * np.e**-rate
