# A table with missing values: fill them with the column's mean, standardise, clip, and count the gaps.
# kind: statistics
# gpu: n=4000000, m=24
# cpu: n=300000, m=24
# tiny: n=59, m=5

table = np.where(noise(1, (n, m)) < 0.05, np.nan, noise(2, (n, m)) * noise(3, (n, m)) * 50).astype(np.float32)

# program
mean = np.nanmean(table, axis=0)
filled = np.where(np.isnan(table), mean, table)
z = (filled - mean) / np.nanstd(table, axis=0)
np.clip(z, -3, 3), np.isnan(table).sum(axis=0)
