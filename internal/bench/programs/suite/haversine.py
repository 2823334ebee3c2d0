# For each customer, the distance over the globe to the nearest shop, and the shops within 500 km.
# kind: pairs
# gpu: n=200000, m=2000
# cpu: n=10000, m=1000
# tiny: n=41, m=23

lat = noise(1, (n,)) - 0.5
lon = noise(2, (n,)) * 2
shop_lat = noise(3, (m,)) - 0.5
shop_lon = noise(4, (m,)) * 2

# program
dlat = lat[:, None] - shop_lat
dlon = lon[:, None] - shop_lon
a = np.sin(dlat / 2)**2 + np.cos(lat)[:, None] * np.cos(shop_lat) * np.sin(dlon / 2)**2
km = 2 * 6371 * np.arcsin(np.sqrt(a))
km.min(axis=1), (km < 500).sum(axis=1)
